#version 450
layout(local_size_x = 4) in;
layout(binding = 0) writeonly buffer Corners { vec4 position[]; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    position[i] = vec4(i % 2 * 2.0 - 1, i / 2 - 1.0, 0, 1);
}
