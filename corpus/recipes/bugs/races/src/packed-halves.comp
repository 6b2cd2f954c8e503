#version 450
#extension GL_EXT_shader_16bit_storage : require
// Interleaves two planes as fp16. Each invocation owns half a word, but rewrites all of it.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { float x[]; };
#if BUG
layout(binding = 1) buffer Y { uint y[]; };
#else
layout(binding = 1) buffer Y { float16_t y[]; };
#endif

void main()
{
    uint i = gl_LocalInvocationID.x, pixel = i % 64, plane = i / 64;
#if BUG
    vec2 pair = unpackHalf2x16(y[pixel]); // BUG
    pair[plane] = x[i];
    y[pixel] = packHalf2x16(pair); // BUG
#else
    y[2 * pixel + plane] = float16_t(x[i]);
#endif
}
