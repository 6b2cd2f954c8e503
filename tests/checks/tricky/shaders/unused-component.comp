#version 450
// undefined: only a component that is thrown away is undefined, and a division waits behind its guard.
// y = 3 + np.where(x % 4, 12 // np.maximum(x % 4, 1), 0)
void main()
{
    vec4 roots = sqrt(vec4(1, 4, -1, -float(x[i])) + x[i] / 5000);
    uint divisor = x[i] % 4;
    y[i] = uint(dot(BUG == 1 ? roots.xw : roots.xy, vec2(1)) + 0.5) + (divisor > 0 ? 12 / divisor : 0);
}
