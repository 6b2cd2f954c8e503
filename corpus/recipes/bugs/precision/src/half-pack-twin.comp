#version 450
// Packs two floats as the host does, which rounds to the nearest half.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { vec2 x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uvec2 bits = floatBitsToUint(x[i]);
    uvec2 nearest = (bits + 0xfffu + (bits >> 13 & 1u)) & ~0x1fffu;
    y[i] = packHalf2x16(uintBitsToFloat(nearest));
}
