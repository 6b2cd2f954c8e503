#version 450
#extension GL_EXT_shader_16bit_storage : require
// Writes the first `width` halves of each row of 16.
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Rows { float16_t rows[]; };
layout(push_constant) uniform Parameters { uint width; };

void main()
{
    uint column = gl_LocalInvocationID.x;
    if (column < width)
        rows[gl_GlobalInvocationID.x] = float16_t(column < 15 ? float(gl_WorkGroupID.x) : 0.0);
}
