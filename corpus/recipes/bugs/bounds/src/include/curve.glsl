// Interpolates between five points, for t from 0 to 1. At 1 the next point has no weight, and does not exist.
float curve(float points[5], float t)
{
    int below = int(t * 4);
#if !BUG
    below = min(below, 3);
#endif
    float weight = t * 4 - below;
    return points[below] * (1 - weight) + points[below + 1] * weight; // BUG
}
