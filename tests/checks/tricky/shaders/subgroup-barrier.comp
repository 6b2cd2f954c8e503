#version 450
// races: neighbours in a subgroup exchange values, round after round.
// y = x.reshape(-1, 4).sum(1).repeat(4)
#extension GL_KHR_shader_subgroup_basic : require
shared uint tile[64];
void main()
{
    uint own = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID, sum = x[i];
    for (uint step = 1; step < 4; step *= 2) {
        tile[own] = sum;
        subgroupBarrier();
        sum += tile[own ^ (BUG == 1 ? 32 : step)];
        subgroupBarrier();
    }
    y[i] = sum;
}
