#version 310 es
// Direct 3x3 convolution with a border of one. A thread makes X by ROWS outputs of one channel, and reads each
// input row once for all of them. Tensors are planar; under FP16 the output's width is even.
#if FP16 && X == 1
#error two threads would share a word of packed fp16
#endif
#if X * ROWS > 16
#error a thread has room for 16 sums
#endif

#include "tensor_es.glsl"
#include "activation_es.glsl"

#define SPAN ((X - 1) * STRIDE + 3)

layout(local_size_x = LOCAL_X, local_size_y = LOCAL_Y) in;
layout(std430, binding = 0) readonly buffer Input { Word x[]; };
layout(std430, binding = 1) readonly buffer Weights { Word weights[]; };
layout(std430, binding = 2) readonly buffer Bias { Word bias[]; };
layout(std430, binding = 3) writeonly buffer Output { Word y[]; };
layout(std140, binding = 4) uniform Shape { ivec2 size; ivec2 out_size; int channels; } shape;

void main()
{
    ivec2 corner = ivec2(gl_GlobalInvocationID.xy) * ivec2(X, ROWS);
    int kernel = int(gl_GlobalInvocationID.z);

    float sums[ROWS * X];
    for (int i = 0; i < ROWS * X; i++)
#if BIAS
        sums[i] = LOAD(bias, kernel);
#else
        sums[i] = 0.0;
#endif

    for (int channel = 0; channel < shape.channels; channel++)
        for (int line = 0; line < (ROWS - 1) * STRIDE + 3; line++)
        {
            int in_y = corner.y * STRIDE + line - 1;
            if (in_y < 0 || in_y >= shape.size.y)
                continue;
            float values[SPAN];
            for (int i = 0; i < SPAN; i++)
            {
                int in_x = corner.x * STRIDE + i - 1;
                int at = (channel * shape.size.y + in_y) * shape.size.x + clamp(in_x, 0, shape.size.x - 1);
                values[i] = in_x >= 0 && in_x < shape.size.x ? LOAD(x, at) : 0.0;
            }
            for (int row = 0; row < ROWS; row++)
            {
                int tap_y = line - row * STRIDE;
                if (tap_y < 0 || tap_y > 2)
                    continue;
                int first = ((kernel * shape.channels + channel) * 3 + tap_y) * 3;
                vec3 taps = vec3(LOAD(weights, first), LOAD(weights, first + 1), LOAD(weights, first + 2));
                for (int i = 0; i < X; i++)
                    sums[row * X + i] += dot(taps, vec3(values[i * STRIDE], values[i * STRIDE + 1], values[i * STRIDE + 2]));
            }
        }

    for (int row = 0; row < ROWS && corner.y + row < shape.out_size.y; row++)
        for (int i = 0; i < X && corner.x + i < shape.out_size.x; i += 1 + FP16)
        {
            int at = (kernel * shape.out_size.y + corner.y + row) * shape.out_size.x + corner.x + i;
#if FP16
            y[at >> 1] = packHalf2x16(vec2(activate(sums[row * X + i]), activate(sums[row * X + i + 1])));
#else
            y[at] = activate(sums[row * X + i]);
#endif
        }
}
