#version 450
// Reads the element on the left first, and only then asks whether there is one.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    int i = int(gl_GlobalInvocationID.x);
#if BUG
    float left = x[i - 1]; // BUG
#else
    float left = x[max(i - 1, 0)];
#endif
    y[i] = x[i] + (i > 0 ? left : 0);
}
