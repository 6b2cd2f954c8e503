#version 450
#extension GL_EXT_shader_16bit_storage : require
// Sums each row of 16 halves, four at a time.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Rows { f16vec4 rows[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

void main()
{
    vec4 sum = vec4(0);
    for (uint k = 0; k < 4; k++)
        sum += vec4(rows[4 * gl_GlobalInvocationID.x + k]); // BUG
    y[gl_GlobalInvocationID.x] = uint(sum.x + sum.y + sum.z + sum.w);
}
