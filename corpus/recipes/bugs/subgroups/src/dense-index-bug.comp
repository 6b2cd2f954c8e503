#version 450
// Numbers the invocations as if each subgroup were full.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

void main()
{
    uint local = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID; // BUG
    uint i = gl_WorkGroupID.x * gl_WorkGroupSize.x + local;
    if (local < gl_WorkGroupSize.x)
        y[i] = 3 * x[i];
}
