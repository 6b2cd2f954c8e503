#version 450
layout(local_size_x = 16, local_size_y = 16, local_size_z = 1) in;
layout(binding = 0) buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { uint rows; };

void main()
{
    uvec3 at = gl_GlobalInvocationID;
    uint i = (at.z * rows + at.y) * 128 + at.x;
    y[i] = i;
}
