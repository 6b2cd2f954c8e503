#version 450
// Turns power into a level with a floor. It counts on the logarithm of silence being minus infinity.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
#if BUG
    y[i] = max(log(x[i]), -20); // BUG
#else
    y[i] = x[i] > 0 ? max(log(x[i]), -20) : -20;
#endif
}
