#version 450
#extension GL_EXT_shader_16bit_storage : require
// Widens halves four at a time. The count of vectors is rounded up even when nothing is left over.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { f16vec4 x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Parameters { uint n; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i >= (BUG == 1 ? n / 4 + 1 : (n + 3) / 4))
        return;
    vec4 four = vec4(x[i]); // BUG
    for (uint k = 0; k < 4 && 4 * i + k < n; k++)
        y[4 * i + k] = four[k];
}
