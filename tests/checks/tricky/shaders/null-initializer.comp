#version 450
// uninitialized: shared memory that the shader asks to have zeroed.
// y = x.reshape(4, 64).sum(1).repeat(64)
#extension GL_EXT_null_initializer : require
#if BUG
shared uint sum;
#else
shared uint sum = {};
#endif
void main()
{
    atomicAdd(sum, x[i]);
    barrier();
    y[i] = sum;
}
