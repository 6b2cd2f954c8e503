#version 450
// More records than the ring holds. In the broken form the last fragment takes the first one's word.
layout(location = 0) out uint colour;
layout(binding = 0) buffer Words { uint words[]; };
layout(push_constant) uniform Given { uint count; };

void main()
{
    uint own = (uint(gl_FragCoord.y) * 1024 + uint(gl_FragCoord.x)) % count;
    for (int turn = 0; turn < 2; turn++)
        words[own] += 1;
    colour = 1;
}
