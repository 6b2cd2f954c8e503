#version 450
// Sums all values, and takes every eighth invocation for the first of a subgroup.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };

void main()
{
    uint sum = subgroupAdd(x[gl_GlobalInvocationID.x]); // BUG
    if (gl_LocalInvocationIndex % 8 == 0)
        atomicAdd(y[0], sum);
}
