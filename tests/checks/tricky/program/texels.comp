#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0, r32ui) writeonly uniform uimage2D target;

void main()
{
    imageStore(target, ivec2(gl_GlobalInvocationID.xy), uvec4(gl_LocalInvocationIndex));
}
