#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { uint n; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < n)
        y[i] = 3 * i; // BUG
}
