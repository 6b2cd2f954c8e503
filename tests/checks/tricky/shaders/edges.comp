#version 450
// undefined: the last values that are still defined.
// y = x + 0x7FFFFF01
void main()
{
    float zero = float(x[i] / 5000);
    uint sum = x[i] + uint(zero - 0.75) + uint(int(zero - 2147483648.0)) + uint(zero + 4294967040.0);
    sum += uint(sqrt(-zero) + pow(zero, 2.5 + zero) + atan(zero, 1 + zero) + log(1 + zero) + acos(1 + zero) / 9);
    sum += 0x80000000u >> (31 + BUG + uint(zero));
    y[i] = sum + uint(int(zero) % 7);
}
