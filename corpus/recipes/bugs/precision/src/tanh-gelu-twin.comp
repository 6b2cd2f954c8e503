#version 450
// The usual approximation of GELU. Its cube takes an input of 14 beyond the range of exp.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    float inner = 0.7978846 * (x[i] + 0.044715 * x[i] * x[i] * x[i]);
    float gate = tanh(clamp(inner, -9.0, 9.0));
    y[i] = 0.5 * x[i] * (1.0 + gate);
}
