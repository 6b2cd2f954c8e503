#version 450
// The height of a dome, which has none outside its rim.
layout(location = 0) out float height;

void main()
{
    vec2 at = gl_FragCoord.xy / 8 - 1;
#if BUG
    height = max(sqrt(1 - dot(at, at)), 0); // BUG
#else
    height = sqrt(max(1 - dot(at, at), 0));
#endif
}
