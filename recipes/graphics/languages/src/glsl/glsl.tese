#version 450
layout(triangles, equal_spacing, cw) in;

void main() {
    vec3 at = gl_TessCoord;
    gl_Position = at.x * gl_in[0].gl_Position + at.y * gl_in[1].gl_Position + at.z * gl_in[2].gl_Position;
    gl_Position.y += 0.25;
}
