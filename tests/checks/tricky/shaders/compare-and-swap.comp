#version 450
// races: a float sum by compare-and-swap starts from a plain read, whose value is only a guess.
// y = np.append(np.float32(x[::64].sum()).view(np.uint32), np.zeros(255))
void main()
{
    if (lane != 0)
        return;
    uint guess, seen = y[0];
#if BUG
    y[0] = floatBitsToUint(uintBitsToFloat(seen) + x[i]);
#else
    do {
        guess = seen;
        seen = atomicCompSwap(y[0], guess, floatBitsToUint(uintBitsToFloat(guess) + x[i]));
    } while (seen != guess);
#endif
}
