#version 450
// Adds 1 to each word of a run, in mirrored order. A GPU overlaps two dispatches only if the first takes a while, so
// this one can be told to dawdle.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };
layout(push_constant) uniform Run { uint from, to, count, delay; };

void main()
{
    uint i = gl_GlobalInvocationID.x, odd = 2 * i + 1;
    for (uint turn = 0; turn < delay; turn++)
        odd *= odd + 2;
    i += odd == 0 ? 1 : 0;
    uint value = source[from + i]; // BUG
    target[to + count - 1 - i] = value + 1; // BUG
}
