#version 450
// races: a hand-over by release and acquire under Vulkan's memory model, with no fence of its own.
// y = np.append(x[::64].sum(), np.zeros(255))
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 2) queuefamilycoherent buffer Z { uint arrived; uint partial[]; };
void main()
{
    if (lane != 0)
        return;
    partial[gl_WorkGroupID.x] = x[i];
#if BUG
    uint before = atomicAdd(arrived, 1, gl_ScopeQueueFamily, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
#else
    uint before = atomicAdd(arrived, 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
#endif
    if (before == 3)
        y[0] = partial[0] + partial[1] + partial[2] + partial[3];
}
