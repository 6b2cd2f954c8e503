#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1) uniform sampler2D picture;
layout(binding = 2) buffer Z { uint z[]; };
void main()
{
    z[gl_LocalInvocationIndex] = uint(textureLod(picture, (vec2(gl_LocalInvocationID.xy) + 0.5) / 8, 0).r);
}
