#version 450
// uninitialized: unwritten slots are read and multiplied along, into sums that are never stored.
// y = np.where(np.arange(256) % 64 < 50, 3 * x, 0)
shared float tile[64];
void main()
{
    if (lane < 50)
        tile[lane] = x[i];
    barrier();
    float sums[2] = {0, 0};
    for (uint k = 0; k < 3; k++)
        sums[k % 2] += tile[lane];
    if (lane < 50 + BUG)
        y[i] = uint(sums[0] + sums[1]);
}
