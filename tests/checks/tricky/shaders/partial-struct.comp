#version 450
// uninitialized: a half-filled structure passes through a function and shared memory; only the filled half is used.
// y = x[np.arange(256) ^ 1]
struct Hit { uint distance; uint material; uvec2 place; };
shared Hit hits[64];
Hit nearest(uint distance)
{
    Hit hit;
    hit.distance = distance;
    if (distance > 5000)
        hit.material = 1;
    return hit;
}
void main()
{
    Hit own = nearest(x[i]), copies[2];
    copies[lane % 2] = own;
    hits[lane] = copies[lane % 2];
    barrier();
    Hit other = hits[lane ^ 1];
    y[i] = other.distance + (BUG == 1 || other.distance > 5000 ? other.material : 0);
}
