#version 450
// races: the last workgroup to arrive adds up what all of them wrote.
// y = np.append(x.sum() + np.arange(64), np.zeros(192))
layout(binding = 2) coherent buffer Z { uint arrived; uint partial[]; };
shared bool last;
void main()
{
    partial[i] = x[i];
    if (BUG == 0)
        memoryBarrierBuffer();
    barrier();
    if (lane == 0)
        last = atomicAdd(arrived, 1) == gl_NumWorkGroups.x - 1;
    barrier();
    if (!last)
        return;
    if (BUG == 0)
        memoryBarrierBuffer();
    y[lane] = lane;
    for (uint k = 0; k < 256; k++)
        y[lane] += partial[k];
}
