#version 450
#include "common.glsl"

void main()
{
    const TYPE factor = TYPE(a), addend = TYPE(b);
    TYPE values[CHAINS];
    [[unroll]] for (int i = 0; i < CHAINS; i++)
#if WIDTH == 4
        values[i] = TYPE(start(4 * i), start(4 * i + 1), start(4 * i + 2), start(4 * i + 3));
#else
        values[i] = TYPE(start(i));
#endif

    uint turns = 0;
    for (int turn = 0; turn < loops; turn++)
    {
        [[unroll]] for (int step = 0; step < UNROLL; step++)
            [[unroll]] for (int i = 0; i < CHAINS; i++)
#if FLOAT16 || FLOAT32 || FLOAT64
                values[i] = fma(values[i], factor, addend);
#else
                values[i] = values[i] * factor + addend;
#endif
        turns = turns * uint(a * a) + 1; // not a plain count, which a compiler would replace by `loops`
    }

    uint sum = 0;
    [[unroll]] for (int i = 0; i < CHAINS; i++)
    {
#if UINT64 && WIDTH == 4
        const uvec4 words = uvec4(values[i] ^ values[i] >> 32);
#elif UINT64
        const uvec4 words = uvec4(values[i] ^ values[i] >> 32, 0, 0, 0);
#elif WIDTH == 4
        const uvec4 words = uvec4(values[i]);
#else
        const uvec4 words = uvec4(values[i], 0, 0, 0);
#endif
        sum += words.x + words.y + words.z + words.w;
    }
    report(sum, turns);
}
