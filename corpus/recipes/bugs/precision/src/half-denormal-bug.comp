#version 450
// Scales a quantized weight. The scale, in the low half of the word, is a denormal fp16.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    float scale = unpackHalf2x16(x[i]).x; // BUG
    y[i] = scale * float(x[i] >> 16);
}
