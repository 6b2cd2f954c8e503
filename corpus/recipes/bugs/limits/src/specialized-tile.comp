#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(constant_id = 0) const uint ROWS = 1;
shared uint tile[ROWS * 64]; // BUG

void main()
{
    uint i = gl_LocalInvocationID.x, sum = 0;
    for (uint first = 0; first < 96; first += ROWS) {
        for (uint row = 0; row < ROWS; row++)
            tile[row * 64 + i] = x[(first + row) * 64 + i];
        barrier();
        for (uint row = 0; row < ROWS; row++)
            sum += tile[row * 64 + 63 - i];
        barrier();
    }
    y[i] = sum;
}
