#version 310 es
// The distance from a corner of a large screen. Its square is too large for fp16.
#if BUG
precision mediump float;
#else
precision highp float;
#endif
layout(location = 0) out mediump float shade;

void main()
{
    vec2 at = 32.0 * floor(gl_FragCoord.xy);
    shade = sqrt(dot(at, at)) / 1024.0; // BUG
}
