#version 450
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

void main()
{
    uvec2 at = gl_GlobalInvocationID.xy;
    y[at.x * 32 + at.y] = x[at.y * 32 + at.x];
}
