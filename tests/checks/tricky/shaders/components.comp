#version 450
// races: the components of one vector have different owners, and a vec3 shares its slot with a scalar.
// y = x.reshape(-1, 4).sum(1).repeat(4) * 2
struct Packed { uvec3 three; uint one; };
layout(binding = 2) coherent buffer Z { Packed packed[]; };
shared uvec4 tile[16];
void main()
{
    tile[lane / 4][lane % 4] = x[i];
    if (lane % 4 == 0)
        packed[i / 4].three = uvec3(x[i], x[i + 1], x[i + 2]);
    if (lane % 4 == 3)
        packed[i / 4].one = x[i];
    if (BUG == 1 && lane % 4 == 2)
        packed[i / 4].three.z = 0;
    memoryBarrierBuffer();
    barrier();
    Packed all = packed[i / 4];
    uvec4 sum = tile[lane / 4] + uvec4(all.three, all.one);
    y[i] = sum.x + sum.y + sum.z + sum.w;
}
