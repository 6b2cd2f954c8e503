#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Y { uint y[]; };
layout(binding = 1) readonly buffer X { uint x[]; } inputs[2];

void main()
{
    uint i = gl_GlobalInvocationID.x, own = inputs[gl_WorkGroupID.x].x[i] % 2;
    for (uint k = 0; k < 2; k++)
        if (BUG == 1 ? k == 0 : k == own)
            y[i] = inputs[own].x[i] + 1;
}
