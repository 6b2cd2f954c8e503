#version 450
// Looks values up in a small hash table in shared memory, whose empty slots nobody clears.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Hits { uint hits[]; };
layout(push_constant) uniform Parameters { uint members; };
shared uint table[64];

uint tag(uint value) { return value * 2654435761u; }

void main()
{
    uint lane = gl_LocalInvocationID.x;
#if !BUG
    table[lane] = 0;
    barrier();
#endif
    if (lane < members)
        table[x[lane] % 64] = tag(x[lane]);
    barrier();
    if (table[x[lane] % 64] == tag(x[lane])) // BUG
        hits[lane]++;
}
