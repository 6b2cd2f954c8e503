#version 450
#include "image.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(binding = 2) readonly buffer Weights { float weights[]; };

void main()
{
    if (PIXEL >= PIXELS)
        return;
    float sum = 0;
    for (int tap = 0; tap < TAPS; tap++)
    {
        const int at = tap_index(tap);
        if (at >= 0)
            sum += weights[ROW * TAPS + tap] * x[at];
    }
    y[(IMAGE * kernels + ROW) * PIXELS + PIXEL] = sum;
}
