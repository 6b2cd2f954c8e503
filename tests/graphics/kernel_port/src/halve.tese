#version 450
layout(quads) in;
void main()
{
    gl_Position = mix(gl_in[0].gl_Position, gl_in[3].gl_Position, vec4(gl_TessCoord.x / 2, gl_TessCoord.y, 0, 0));
}
