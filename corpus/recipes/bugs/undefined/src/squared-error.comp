#version 450
// Squares a difference with pow, which is not defined for a negative base.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { vec4 x[]; };
layout(binding = 1) writeonly buffer Y { vec4 y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    vec4 error = x[i] - 0.5;
#if BUG
    y[i] = pow(error, vec4(2)); // BUG
#else
    y[i] = error * error;
#endif
}
