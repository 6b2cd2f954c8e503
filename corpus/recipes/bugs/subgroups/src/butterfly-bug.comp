#version 450
// Sums by shuffles, which read lanes that a subgroup need not have.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };

void main()
{
    uint sum = x[gl_GlobalInvocationID.x];
    for (uint apart = gl_SubgroupSize / 2; apart > 0; apart /= 2) // BUG
        sum += subgroupShuffleXor(sum, apart); // BUG
    if (subgroupElect())
        atomicAdd(y[0], sum);
}
