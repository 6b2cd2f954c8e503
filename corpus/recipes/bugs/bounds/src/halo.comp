#version 450
// Adds the next element to each odd one. The tile has no room for the element that follows it.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
shared uint tile[BUG == 1 ? 64 : 65];

void main()
{
    uint lane = gl_LocalInvocationID.x;
    for (uint k = lane; k < tile.length(); k += 64)
        tile[k] = x[k];
    barrier();
    y[lane] = tile[lane] + tile[lane + 1] * (x[lane] & 1); // BUG
}
