// Each shader counts its executions in a word of its own. Their order is that of SHADERS in drawn.c.
layout(binding = 0) buffer Counts { uint runs[]; };
#define RAN(shader) atomicAdd(runs[shader], 1)
