#version 450
// races: the columns of a row-major matrix are interleaved in memory, and each has its own writer.
// y = x.reshape(-1, 4).sum(1).repeat(4) * 3
// z = 1024 float32
layout(binding = 2, row_major) coherent buffer Z { mat4x2 matrices[]; };
void main()
{
    matrices[i / 4][lane % 4] = vec2(x[i], 2 * x[i]);
    if (BUG == 1 && lane % 4 == 0)
        matrices[i / 4][3][1] = 0;
    memoryBarrierBuffer();
    barrier();
    vec2 sums = matrices[i / 4] * vec4(1);
    y[i] = uint(sums.x + sums.y);
}
