#version 450
// races: what is written after the fence is not released by it.
// y = np.append(x[::64].sum(), np.zeros(255))
layout(binding = 2) coherent buffer Z { uint arrived; uint partial[]; };
void main()
{
    if (lane != 0)
        return;
    memoryBarrierBuffer();
    partial[gl_WorkGroupID.x] = x[i];
    if (BUG == 0)
        memoryBarrierBuffer();
    if (atomicAdd(arrived, 1) != 3)
        return;
    memoryBarrierBuffer();
    y[0] = partial[0] + partial[1] + partial[2] + partial[3];
}
