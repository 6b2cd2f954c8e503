#version 450
// Sums a window over several rows. The next row is loaded while others still read the last one.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { uint rows; };
shared uint tile[128];

void main()
{
    uint lane = gl_LocalInvocationID.x, sum = 0;
    for (uint row = 0; row < rows; row++) {
        tile[lane] = x[row * 128 + lane]; // BUG
        barrier();
        for (uint k = lane; k < 128; k++)
            sum += tile[k]; // BUG
#if !BUG
        barrier();
#endif
    }
    y[lane] = sum;
}
