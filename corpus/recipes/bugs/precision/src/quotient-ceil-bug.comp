#version 450
// How many pages hold a number of items.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uvec2 x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uint items = x[i].x, per_page = x[i].y;
    y[i] = uint(ceil(float(items) / float(per_page))); // BUG
}
