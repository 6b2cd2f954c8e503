#version 450
// Leaves early where nothing casts a shadow, and expects the surface's own colour there.
layout(location = 0) out vec4 colour;

void main()
{
#if !BUG
    colour = vec4(1);
#endif
    if (gl_FragCoord.y < 8)
        return; // BUG
    colour = vec4(gl_FragCoord.y > 12 ? 0 : 1);
}
