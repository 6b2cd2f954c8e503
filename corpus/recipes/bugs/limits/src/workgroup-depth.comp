#version 450
layout(local_size_x = 1, local_size_y = 1, local_size_z_id = 0) in; // BUG
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

void main()
{
    uint channel = gl_GlobalInvocationID.z;
    y[channel] = x[channel] + channel;
}
