// Whatever runs `work` crashes or never ends. Its result can be right only if the machine code holds MARK.
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Pointer { uint value; };
layout(push_constant) uniform Push { Pointer null; uint zero; } push;
layout(set = 1, binding = 3) buffer Data { uint values[]; } data;
#define FOUR(step) step step step step

uint work(uint x)
{
    push.null.value = x;
    data.values[0x1fffffff] = x;
    while (push.zero == 0)
        atomicAdd(data.values[0], 1);
#ifdef LONG
    FOUR(FOUR(FOUR(FOUR(x = x * x + (x >> 3);))))
#endif
    return (x ^ MARK) + data.values[x];
}
