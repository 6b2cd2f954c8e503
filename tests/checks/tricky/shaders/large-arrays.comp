#version 450
// uninitialized: all the shared memory there is, and a large local array in a helper that is called often.
// y = 100 * x + x[np.arange(256) ^ 63]
shared uint tile[8192];
uint through(uint value, uint k)
{
    uint stack[700];
    stack[k] = value;
    return stack[k + BUG];
}
void main()
{
    tile[128 * lane + 127] = x[i];
    barrier();
    uint sum = tile[128 * (lane ^ 63) + 127];
    for (uint k = 0; k < 100 + x[i] / 5000; k++)
        sum += through(x[i], k);
    y[i] = sum;
}
