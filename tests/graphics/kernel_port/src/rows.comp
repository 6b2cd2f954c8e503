#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Row { float v[]; } rows[3];
layout(push_constant) uniform P { int n; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < n)
        rows[2].v[i] = rows[0].v[i] - rows[1].v[i];
}
