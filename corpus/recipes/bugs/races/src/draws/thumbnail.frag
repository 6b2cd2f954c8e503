#version 450
// Also writes the picture at half its size, where four fragments meet in each texel.
layout(location = 0) out uint colour;
layout(binding = 0, r32ui) writeonly uniform uimage2D small;

void main()
{
    ivec2 at = ivec2(gl_FragCoord.xy);
    colour = 1;
    if (BUG == 1 || at % 2 == ivec2(0))
        imageStore(small, at / 2, uvec4(at.x / 2)); // BUG
}
