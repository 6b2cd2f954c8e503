#version 450
// races: one binding is declared with two types.
// y = x.reshape(-1, 4).sum(1).repeat(4)
layout(binding = 2) coherent buffer Z { uint words[]; };
layout(binding = 2) coherent buffer Vectors { uvec4 vectors[]; };
void main()
{
    words[i] = x[i];
    memoryBarrierBuffer();
    if (BUG == 0)
        barrier();
    uvec4 four = vectors[i / 4];
    y[i] = four.x + four.y + four.z + four.w;
}
