#version 450
// races: one barrier is reached through different calls, by whole workgroups or by their halves.
// y = x[np.arange(256) ^ np.array([1, 2, 1, 2]).repeat(64)]
shared uint tile[64];
uint swap(uint value, uint distance)
{
    tile[lane] = value;
    barrier();
    return tile[lane ^ distance];
}
void main()
{
    if ((BUG == 1 ? lane / 32 : gl_WorkGroupID.x) % 2 == 0)
        y[i] = swap(x[i], 1);
    else
        y[i] = swap(x[i], 2);
}
