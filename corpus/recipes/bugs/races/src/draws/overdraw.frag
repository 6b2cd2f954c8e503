#version 450
// Counts the layers at each pixel. A GPU may shade overlapping triangles at the same time.
layout(location = 0) out uint colour;
layout(binding = 0) buffer Layers { uint layers[]; };

void main()
{
    uint pixel = 16 * uint(gl_FragCoord.y) + uint(gl_FragCoord.x);
#if BUG
    layers[pixel] += 1; // BUG
#else
    atomicAdd(layers[pixel], 1);
#endif
    colour = 1;
}
