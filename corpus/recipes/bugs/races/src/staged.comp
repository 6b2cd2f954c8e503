#version 450
// Two stages fused into one shader hand their values over in a buffer, with a barrier for memory alone.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) coherent buffer Squares { uint squares[]; };
layout(binding = 2) writeonly buffer Y { uint y[]; };

void main()
{
    uint i = gl_LocalInvocationID.x;
    squares[i] = x[i] * x[i]; // BUG
    memoryBarrierBuffer();
#if !BUG
    barrier();
#endif
    y[i] = squares[i / 2] + 1; // BUG
}
