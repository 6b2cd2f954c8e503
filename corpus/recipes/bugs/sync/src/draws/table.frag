#version 450
// Shows the words of one buffer, and copies them to another.
layout(location = 0) out uint colour;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };

void main()
{
    uint pixel = 16 * uint(gl_FragCoord.y) + uint(gl_FragCoord.x);
    colour = source[pixel]; // BUG
    target[pixel] = colour; // BUG
}
