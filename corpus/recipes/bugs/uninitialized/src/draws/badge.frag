#version 450
// Paints the upper half white.
layout(location = 0) out vec4 colour;

void main()
{
    if (gl_FragCoord.y > 8)
        discard;
    colour = vec4(1);
}
