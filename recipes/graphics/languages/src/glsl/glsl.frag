#version 450
#include "sizes.h"
layout(location = 0) out vec4 color;

void main() {
    color = vec4(gl_FragCoord.xy / PIXELS, 0.25, 1);
}
