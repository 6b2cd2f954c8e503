#version 450
layout(location = 0) in float fog;
layout(location = 0) out float shade;

void main()
{
    shade = 1 - clamp(fog, 0, 1); // BUG
}
