#version 450
// A strided loop holds barriers, and its last round is made by only some of the invocations.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { uint n; };
shared uint tile[64];

void main()
{
    uint lane = gl_LocalInvocationID.x;
    for (uint i = lane; (BUG == 1 ? i : i - lane) < n; i += 64) {
        if (i < n)
            tile[lane] = x[i];
        barrier(); // BUG
        if (i < n)
            y[i] = tile[lane] + tile[0];
        barrier(); // BUG
    }
}
