#version 450
// Implicit sparse convolution: each stored weight finds its own input.
#include "image.glsl"
#include "csr.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    if (PIXEL >= PIXELS)
        return;
    float sum = 0;
    for (int i = start_of(ROW); i < start_of(ROW + 1); i++)
    {
        const int at = tap_index(column_of(i));
        if (at >= 0)
            sum += values[i] * x[at];
    }
    y[(IMAGE * kernels + ROW) * PIXELS + PIXEL] = sum;
}
