#version 450
layout(binding = 0) uniform sampler2D src;
layout(push_constant) uniform P { layout(offset = 4) uint base; };
layout(location = 0) out vec4 color;
layout(location = 2) out uint number;
void main()
{
    color = texelFetch(src, ivec2(gl_FragCoord.xy), 0).bgra;
    number = base + uint(gl_FragCoord.x) + 100 * uint(gl_FragCoord.y);
}
