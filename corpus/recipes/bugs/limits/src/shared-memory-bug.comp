#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
const uint ROWS = 96;
shared uint sums[64];
shared uint tile[ROWS][64]; // BUG

void main()
{
    uint i = gl_LocalInvocationID.x;
    sums[i] = 0;
    for (uint first = 0; first < 96; first += ROWS) {
        for (uint row = 0; row < ROWS; row++)
            tile[row][i] = x[(first + row) * 64 + i];
        barrier();
        for (uint row = 0; row < ROWS; row++)
            sums[i] += tile[row][63 - i];
        barrier();
    }
    y[i] = sums[i];
}
