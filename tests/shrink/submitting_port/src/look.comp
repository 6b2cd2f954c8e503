#version 450
layout(binding = 0, r32ui) uniform uimage2D target;
layout(binding = 1) uniform usampler2DArray layers;
layout(binding = 2) uniform utextureCube cube;
layout(binding = 3) uniform sampler plain;
layout(binding = 4) uniform usampler3D volume;
layout(binding = 5) uniform usamplerBuffer texels;
layout(binding = 6, r32ui) uniform uimageBuffer stored;
void main()
{
    imageStore(target, ivec2(1, 2), uvec4(textureSize(layers, 0).x));
    imageStore(stored, 0, texelFetch(volume, ivec3(1), 0) + texelFetch(texels, 1));
    imageStore(stored, 1, textureLod(usamplerCube(cube, plain), vec3(1, 0.9, 0.9), 0));
}
