#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#include "common.glsl"

#if FLOAT16
#define SUM float16_t
#elif INT8
#define SUM int
#else
#define SUM float
#endif
#define Left coopmat<TYPE, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define Right coopmat<TYPE, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define Sums coopmat<SUM, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>

layout(constant_id = 1) const int M = 16;
layout(constant_id = 2) const int N = 16;
layout(constant_id = 3) const int K = 16;
layout(binding = 1) readonly buffer Operand { TYPE operand[]; }; // 4,096 ones, then as many minus ones

void main()
{
    Left plus, minus;
    Right right[4];
    Sums sums[4];
    coopMatLoad(plus, operand, 0, K, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(minus, operand, 4096, K, gl_CooperativeMatrixLayoutRowMajor);
    [[unroll]] for (int i = 0; i < 4; i++)
    {
        coopMatLoad(right[i], operand, 1024 * i, N, gl_CooperativeMatrixLayoutRowMajor);
        sums[i] = Sums(SUM(b + i));
    }

    uint turns = 0;
    for (int turn = 0; turn < loops; turn++)
    {
        [[unroll]] for (int i = 0; i < 4; i++)
            sums[i] = coopMatMulAdd(plus, right[i], sums[i]);
        // With the same operands in each turn, a compiler could take the products out of the loop.
        const Left other = plus;
        plus = minus;
        minus = other;
        turns = turns * uint(a * a) + 1;
    }

    // The mean of all that this thread holds, so that no element is left uncomputed.
    float total = 0;
    [[unroll]] for (int i = 0; i < 4; i++)
        for (int element = 0; element < sums[i].length(); element++)
            total += float(sums[i][element]);
    report(uint(round(total / sums[0].length())), turns);
}
