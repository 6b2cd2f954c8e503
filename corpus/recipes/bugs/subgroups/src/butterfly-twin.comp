#version 450
// Sums the lanes that a subgroup has.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };

void main()
{
    uint sum = x[gl_GlobalInvocationID.x];
    sum = subgroupAdd(sum);
    if (subgroupElect())
        atomicAdd(y[0], sum);
}
