#version 450
// uninitialized: only one invocation of a subgroup has the value that all of them get.
// y = x + 7
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
void main()
{
    uint first, second;
    if (subgroupElect())
        first = 3;
    if (gl_SubgroupInvocationID == 1)
        second = 4;
    y[i] = x[i] + subgroupBroadcastFirst(first) + subgroupShuffle(second, 1 + BUG);
}
