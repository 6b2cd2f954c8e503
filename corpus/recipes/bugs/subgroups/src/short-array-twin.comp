#version 450
// Sums a workgroup, with room for the sums of the smallest subgroups.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
shared uint sums[64];

void main()
{
    uint sum = subgroupAdd(x[gl_GlobalInvocationID.x]);
    if (subgroupElect())
        sums[gl_SubgroupID] = sum;
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        uint total = 0;
        for (uint i = 0; i < gl_NumSubgroups; i++)
            total += sums[i];
        y[gl_WorkGroupID.x] = total;
    }
}
