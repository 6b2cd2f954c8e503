#version 450
layout(location = 0) out uint colour;
layout(binding = 0) uniform usampler2D scene;

void main()
{
    colour = texture(scene, gl_FragCoord.xy / 16).r + 1; // BUG
}
