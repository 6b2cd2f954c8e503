#version 450
layout(local_size_x = 4, local_size_y = 8) in;
layout(binding = 0, r32f) uniform writeonly image2D canvas;
layout(push_constant) uniform P { int left, step; };
void main()
{
    ivec2 at = ivec2(gl_LocalInvocationID.xy) * ivec2(step, 1) + ivec2(left, 0);
    imageStore(canvas, at, vec4(8 * at.y + at.x));
}
