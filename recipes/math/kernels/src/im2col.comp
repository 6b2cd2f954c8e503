#version 450
// Lays out each image as a matrix with a row for each channel and tap, and a column for each pixel.
#include "image.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Columns { float columns[]; };

void main()
{
    if (PIXEL >= PIXELS)
        return;
    const int at = tap_index(ROW);
    columns[(IMAGE * TAPS + ROW) * PIXELS + PIXEL] = at >= 0 ? x[at] : 0;
}
