#version 450
// Counts how often each value occurs in a row that is shorter than the tile, and searches the whole tile.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
shared float tile[64];

void main()
{
    uint lane = gl_LocalInvocationID.x, n = x.length(), count = 0;
    if (lane < n)
        tile[lane] = x[lane] / 7;
    barrier();
    if (lane >= n)
        return;
    for (uint k = 0; k < (BUG == 1 ? 64 : n); k++)
        count += uint(tile[k] == tile[lane]); // BUG
    y[lane] = count;
}
