#version 450
// races: a subgroup's first invocation gathers, and the workgroup reads the result after a barrier.
// y = x.reshape(4, 64).sum(1).repeat(64)
#extension GL_KHR_shader_subgroup_arithmetic : require
shared uint sums[64];
void main()
{
    uint sum = subgroupAdd(x[i]);
    if (subgroupElect())
        sums[gl_SubgroupID] = sum;
    barrier();
    if (gl_SubgroupID == 0) {
        uint part = 0;
        for (uint k = gl_SubgroupInvocationID; k < gl_NumSubgroups; k += gl_SubgroupSize)
            part += sums[k];
        part = subgroupAdd(part);
        if (BUG == 0)
            subgroupBarrier();
        if (gl_SubgroupInvocationID == 1)
            sums[0] = part;
    }
    barrier();
    y[i] = sums[0];
}
