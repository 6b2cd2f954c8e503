#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Total { uint total[]; };

void main()
{
    total[gl_GlobalInvocationID.x] += x[gl_GlobalInvocationID.x]; // BUG
}
