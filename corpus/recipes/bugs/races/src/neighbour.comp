#version 450
// Takes the difference to the element on the left, through a tile that is read before it is complete.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
shared uint tile[128];

void main()
{
    uint lane = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    tile[lane] = x[i]; // BUG
#if !BUG
    barrier();
#endif
    y[i] = x[i] - (lane > 0 ? tile[lane - 1] : 0); // BUG
}
