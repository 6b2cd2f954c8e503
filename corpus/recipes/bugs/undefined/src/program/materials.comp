#version 450
#extension GL_EXT_nonuniform_qualifier : require
// Neighbouring invocations choose different buffers from an array of descriptors.
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Y { uint y[]; };
layout(binding = 1) readonly buffer Material { uint values[]; } materials[3];

void main()
{
    uint i = gl_GlobalInvocationID.x;
#if BUG
    y[i] = materials[i % 3].values[i]; // BUG
#else
    y[i] = materials[nonuniformEXT(i % 3)].values[i];
#endif
}
