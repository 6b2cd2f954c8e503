#version 450
// races: a hand-over in shared memory by a fence and an atomic.
// y = np.where(np.arange(256) % 64, 0, x.reshape(4, 64).sum(1).repeat(64))
shared uint tile[64], arrived;
void main()
{
    if (lane == 0)
        arrived = 0;
    barrier();
    tile[lane] = x[i];
    if (BUG == 0)
        memoryBarrierShared();
    if (atomicAdd(arrived, 1) != 63)
        return;
    if (BUG == 0)
        memoryBarrierShared();
    for (uint k = 0; k < 64; k++)
        y[i - lane] += tile[k];
}
