#version 310 es
// Scrolls stripes by the time. After some minutes, fp16 has no fraction left.
precision mediump float;
layout(location = 0) out float shade;
layout(push_constant) uniform Clock { highp float seconds; };

void main()
{
#if BUG
    float phase = seconds + floor(gl_FragCoord.x) / 16.0; // BUG
#else
    highp float phase = seconds + floor(gl_FragCoord.x) / 16.0;
#endif
    shade = fract(phase); // BUG
}
