#version 450
// Inverts what a sampler gives, into a storage image of any format.
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) writeonly uniform image2D dst;
layout(push_constant) uniform P { vec2 shift; float lod; };
void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(dst);
    if (all(lessThan(at, size)))
        imageStore(dst, at, 1 - textureLod(src, (at + 0.5 + shift) / size, lod));
}
