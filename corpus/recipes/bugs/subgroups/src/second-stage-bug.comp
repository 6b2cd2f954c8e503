#version 450
// Sums a workgroup in two stages, as if no subgroup had fewer lanes than there are subgroups.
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
    if (gl_SubgroupID == 0) {
        uint part = gl_SubgroupInvocationID < gl_NumSubgroups ? sums[gl_SubgroupInvocationID] : 0; // BUG
        sum = subgroupAdd(part);
        if (subgroupElect())
            y[gl_WorkGroupID.x] = sum;
    }
}
