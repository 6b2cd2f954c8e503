#version 450
// uninitialized: variables that only helpers and built-in functions write.
// y = 3 * x + np.frexp(x)[1] + (x > 500) + x // 4
uint table[2];
void split(uint value, out uint parts[2], out uvec2 pair, inout uint unused)
{
    parts[0] = value;
    if (BUG == 0 || value > 5000)
        parts[1] = value;
    pair.y = value;
}
void main()
{
    uvec2 pair;
    uint unused, carry, high, low;
    int exponent;
    float whole;
    split(x[i], table, pair, unused);
    frexp(float(x[i]), exponent);
    modf(x[i] / 4.0, whole);
    uaddCarry(x[i], ~500u, carry);
    umulExtended(x[i], 2, high, low);
    y[i] = table[0] + table[1] + pair.y + exponent + carry + high + uint(whole);
}
