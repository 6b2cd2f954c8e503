#version 450
// uninitialized: an atomic exchange whose result is ignored is a first write.
// y = x.reshape(4, 64).max(1).repeat(64)
shared uint highest;
void main()
{
    uint before = BUG == 1 ? 0 : atomicExchange(highest, 0);
    barrier();
    atomicMax(highest, x[i]);
    barrier();
    y[i] = highest;
}
