#version 450
// Quantizes scores, of which the masked ones are hugely negative. It clamps after the conversion instead of before.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { int y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
#if BUG
    y[i] = clamp(int(x[i] * 4), -127, 127); // BUG
#else
    y[i] = int(clamp(x[i] * 4, -127, 127));
#endif
}
