#version 450
layout(local_size_x = 8) in;
layout(binding = 0) uniform samplerBuffer colors;
layout(binding = 1, rgba16f) writeonly uniform imageBuffer doubled;
layout(push_constant) uniform P { int n; };
void main()
{
    int i = int(gl_GlobalInvocationID.x);
    if (i < n)
        imageStore(doubled, i, 2 * texelFetch(colors, i));
}
