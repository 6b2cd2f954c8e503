#version 450
// Loads three channels into a vector of four, and then adds up all four.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { uint channels; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uvec4 pixel;
#if !BUG
    pixel.w = 0;
#endif
    for (uint c = 0; c < channels; c++)
        pixel[c] = x[i * channels + c];
    y[i] = pixel.x + pixel.y + pixel.z + pixel.w; // BUG
}
