#version 450
// The program chooses the size of the workgroup, but the shared array keeps the size that it had at first.
layout(local_size_x = 64, local_size_x_id = 0) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
shared struct {
#if BUG
    uint row[64];
#else
    uint row[gl_WorkGroupSize.x];
#endif
    uint reversed[64];
} tile;

void main()
{
    uint lane = gl_LocalInvocationID.x, n = x.length();
    tile.row[lane] = lane < n ? x[lane] : 0; // BUG
    barrier();
    if (lane < n)
        tile.reversed[n - 1 - lane] = tile.row[lane];
    barrier();
    if (lane < n)
        y[lane] = tile.reversed[lane];
}
