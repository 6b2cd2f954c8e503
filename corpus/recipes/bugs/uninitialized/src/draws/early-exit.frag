#version 450
// Leaves early where there is nothing to shade, and expects that to be black.
layout(location = 0) out vec4 colour;

void main()
{
#if !BUG
    colour = vec4(0);
#endif
    if (gl_FragCoord.y < 8)
        return; // BUG
    colour = vec4(1);
}
