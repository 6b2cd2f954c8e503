#version 450
#include "filter.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1) writeonly uniform image2D result;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(at, imageSize(result))))
        imageStore(result, at, filtered(at + 0.5));
}
