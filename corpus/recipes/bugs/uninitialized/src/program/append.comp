#version 450
#extension GL_EXT_buffer_reference : require
// Appends to a list whose length it reaches through a device address.
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Counter { uint used; };
layout(binding = 0) writeonly buffer List { uint list[]; };
layout(push_constant) uniform Parameters { Counter counter; };

void main()
{
    uint slot = atomicAdd(counter.used, 1); // BUG
    if (slot < list.length())
        list[slot] = 7;
}
