#version 450
#extension GL_EXT_spirv_intrinsics : require
#include "common.glsl"

#if UINT8
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4451)
uint packed_dot(uint left, uint right, spirv_literal int format);
#define STEP(value) (packed_dot(value, uint(b), 0) + uint(a))
#else
#define STEP(value) dot(bf16vec4(value, addend, addend, addend), factors)
#endif

void main()
{
#if BFLOAT16
    const TYPE addend = TYPE(float(b));
    const bf16vec4 factors = bf16vec4(vec4(a, -a, a, -a));
#endif
    TYPE values[CHAINS];
    [[unroll]] for (int i = 0; i < CHAINS; i++)
        values[i] = TYPE(float(start(i)));

    uint turns = 0;
    for (int turn = 0; turn < loops; turn++)
    {
        [[unroll]] for (int step = 0; step < UNROLL; step++)
            [[unroll]] for (int i = 0; i < CHAINS; i++)
                values[i] = STEP(values[i]);
        turns = turns * uint(a * a) + 1;
    }

    uint sum = 0;
    [[unroll]] for (int i = 0; i < CHAINS; i++)
        sum += uint(float(values[i]));
    report(sum, turns);
}
