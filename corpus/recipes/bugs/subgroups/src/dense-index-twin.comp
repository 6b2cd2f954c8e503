#version 450
// Numbers the invocations by counting those of each subgroup.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
shared uint taken;

void main()
{
    if (gl_LocalInvocationIndex == 0)
        taken = 0;
    barrier();
    uvec4 present = subgroupBallot(true);
    uint count = subgroupBallotBitCount(present), first = 0;
    if (subgroupElect())
        first = atomicAdd(taken, count);
    uint local = subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(present);
    uint i = gl_WorkGroupID.x * gl_WorkGroupSize.x + local;
    if (local < gl_WorkGroupSize.x)
        y[i] = 3 * x[i];
}
