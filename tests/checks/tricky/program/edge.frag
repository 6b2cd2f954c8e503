#version 450
#extension GL_EXT_demote_to_helper_invocation : require
// The triangle's edge and a demotion leave helpers in many quads, which take part in derivatives all the same.
layout(location = 0) out uint colour;

void main()
{
    if (gl_FragCoord.y < 3) {
#if BUG
        discard;
#else
        demote;
#endif
    }
    float slope = 2;
    if (gl_FragCoord.x < 8)
        slope = fwidth(gl_FragCoord.x + gl_FragCoord.y);
    colour = uint(slope + 0.5);
}
