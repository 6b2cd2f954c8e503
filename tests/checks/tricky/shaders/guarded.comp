#version 450
// undefined: each undefined result is computed, and then not chosen.
// y = (x > 500) * 3 + np.where(x % 64 < 32, 1 << x % 32, 0) + np.where(x >= 500, (x - 500) % 7, 0)
void main()
{
    float signed = x[i] - 500.5;
    vec3 unsafe = vec3(sqrt(signed), log(signed + 1), pow(signed, 1.5));
    vec3 safe = mix(vec3(0), unsafe, bvec3(signed > 0, signed > 0, BUG == 1 || signed > 0));
    uint bits = x[i] % 64, shifted = 1u << bits;
    int below = int(x[i]) - 500, rest = below % 7;
    y[i] = uint(dot(sign(safe), vec3(1))) + (bits < 32 ? shifted : 0) + (below >= 0 ? rest : 0);
}
