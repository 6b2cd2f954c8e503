#version 450
#include "filter.glsl"
layout(location = 0) out vec4 result;

void main()
{
    result = filtered(gl_FragCoord.xy);
}
