#version 450
// races: after a barrier, one invocation releases what its whole workgroup wrote.
// y = np.append(x.sum(), np.zeros(255))
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 2) queuefamilycoherent buffer Z { uint arrived; uint partial[]; };
void main()
{
    partial[i] = x[i];
    if (BUG == 0)
        controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    if (lane == 0 &&
        atomicAdd(arrived, 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease) == 3)
        for (uint k = 0; k < 256; k++)
            y[0] += partial[k];
}
