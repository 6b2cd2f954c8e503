#version 450
// The direction of each gradient, weighted by its length. A flat region has no direction.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { vec2 x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    vec2 gradient = x[i];
    float angle = atan(gradient.y, gradient.x); // BUG
#if !BUG
    angle = gradient == vec2(0) ? 0 : angle;
#endif
    y[i] = angle * length(gradient);
}
