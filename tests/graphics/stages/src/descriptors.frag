#version 460
#extension GL_EXT_nonuniform_qualifier : require
#define MARK 0x5eed05a7u
#include "work.glsl"
layout(input_attachment_index = 1, binding = 0) uniform usubpassInput before;
layout(binding = 1) uniform texture2D textures[];
layout(binding = 2) uniform sampler plain;
layout(binding = 3) uniform samplerCubeShadow shadows[2];
layout(binding = 4) uniform samplerBuffer texels;
layout(binding = 5, r32f) uniform imageBuffer stored;
layout(binding = 6, r32f) uniform image3D volume;
layout(binding = 7) uniform Uniforms { vec4 at; int which; };
layout(input_attachment_index = 2, binding = 8) uniform subpassInputMS samples;
layout(location = 0) out vec4 color;
void main()
{
    color = texture(sampler2D(textures[which], plain), at.xy) + texture(shadows[1], at) + texelFetch(texels, 0);
    color += imageLoad(stored, 0) + imageLoad(volume, ivec3(0)) + subpassLoad(samples, 1);
    color += work(subpassLoad(before).x);
}
