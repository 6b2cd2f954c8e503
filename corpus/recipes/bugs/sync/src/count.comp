#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Counters { uint counters[]; };

void main()
{
    atomicAdd(counters[gl_LocalInvocationID.x % 4], 1); // BUG
}
