#version 450
#include "sizes.h"
layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
shared float tile[GROUP];

void main() {
    tile[gl_LocalInvocationIndex] = x[gl_GlobalInvocationID.x];
    barrier();
    y[gl_GlobalInvocationID.x] = FACTOR * tile[GROUP - 1 - gl_LocalInvocationIndex];
}
