#version 450
// Takes a derivative inside a branch whose edge runs through the middle of a quad.
layout(location = 0) out uint colour;

void main()
{
    float height = 3 * gl_FragCoord.x, slope = 0;
#if BUG
    if (gl_FragCoord.x < 7)
        slope = dFdx(height); // BUG
#else
    float everywhere = dFdx(height);
    if (gl_FragCoord.x < 7)
        slope = everywhere;
#endif
    colour = uint(slope + 0.5);
}
