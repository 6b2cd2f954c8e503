#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };

void main()
{
    uint value = source[gl_GlobalInvocationID.x];
    target[gl_GlobalInvocationID.x] = value + 1;
}
