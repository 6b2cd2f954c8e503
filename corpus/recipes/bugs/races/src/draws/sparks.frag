#version 450
// Counts the bright pixels, of which each block of 8 x 8 has one.
layout(location = 0) out uint colour;
layout(binding = 0) buffer Sparks { uint count[]; };

void main()
{
    if (uvec2(gl_FragCoord.xy) % 8 == uvec2(3, 5))
#if BUG
        count[0]++; // BUG
#else
        atomicAdd(count[0], 1);
#endif
    colour = 1;
}
