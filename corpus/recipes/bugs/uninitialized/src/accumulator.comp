#version 450
// Sums each row into a variable that never starts at zero.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { uint width; };

void main()
{
    uint row = gl_GlobalInvocationID.x;
    uint sum;
#if !BUG
    sum = 0;
#endif
    for (uint k = 0; k < width; k++)
        sum += x[row * width + k]; // BUG
    y[row] = sum;
}
