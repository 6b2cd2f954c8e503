#version 450
// The sparse filter times the matrix that im2col.comp made.
#include "image.glsl"
#include "csr.glsl"

layout(binding = 0) readonly buffer Columns { float columns[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    if (PIXEL >= PIXELS)
        return;
    float sum = 0;
    for (int i = start_of(ROW); i < start_of(ROW + 1); i++)
        sum += values[i] * columns[(IMAGE * TAPS + column_of(i)) * PIXELS + PIXEL];
    y[(IMAGE * kernels + ROW) * PIXELS + PIXEL] = sum;
}
