#version 450
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Pixels { uint pixels[][16]; };
layout(binding = 1) buffer Sums { uint sums[]; };

void main()
{
    for (uint k = 0; k < 16; k++)
        sums[gl_LocalInvocationIndex] += pixels[gl_LocalInvocationIndex][k];
}
