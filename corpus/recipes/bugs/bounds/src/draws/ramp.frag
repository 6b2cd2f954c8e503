#version 450
// Blends two stops of a ramp. At the last stop, the next one has no weight.
layout(location = 0) out uint colour;
layout(binding = 0) readonly buffer Ramp { uint stops[]; };

void main()
{
    uint x = uint(gl_FragCoord.x), stop = x / 5, part = x % 5;
    uint next = stops[BUG == 1 ? stop + 1 : min(stop + 1, 3)]; // BUG
    colour = (stops[stop] * (5 - part) + next * part) / 5;
}
