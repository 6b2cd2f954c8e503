#version 450
// Counts the odd values, from the first 32 bits of a ballot.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };

void main()
{
    uvec4 odd = subgroupBallot(x[gl_GlobalInvocationID.x] % 2 == 1);
    uint count = bitCount(odd.x); // BUG
    if (subgroupElect())
        atomicAdd(y[0], count);
}
