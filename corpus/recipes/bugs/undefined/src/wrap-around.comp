#version 450
// Rolls a ring buffer with the remainder of a number that may be negative. The result is only used as an index.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Parameters { int shift; };
const int n = 64;

void main()
{
    int i = int(gl_GlobalInvocationID.x);
#if BUG
    int source = (i - shift) % n; // BUG
#else
    int source = (i - shift + n) % n;
#endif
    y[i] = x[clamp(source, 0, n - 1)];
}
