#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) readonly buffer Mean { uint mean[]; };
layout(binding = 2) readonly buffer Scale { uint scale[]; };
layout(binding = 3) uniform Bias { uvec4 bias[16]; };
layout(binding = 4) writeonly buffer Y { uint y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = (x[i] - mean[i]) * scale[i] + bias[i / 4][i % 4];
}
