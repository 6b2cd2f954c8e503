#version 450
// Adds up layers, each in a storage buffer of its own.
layout(location = 0) out uint colour;
layout(binding = 0) readonly buffer Layer { uint value; } layers[4];
#if BUG
layout(binding = 1) readonly buffer Overlay { uint overlay; }; // BUG
#else
const uint overlay = 1;
#endif

void main()
{
    colour = layers[0].value + layers[1].value + layers[2].value + layers[3].value + overlay;
}
