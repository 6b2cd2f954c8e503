layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };
#define lane gl_LocalInvocationID.x
#define i gl_GlobalInvocationID.x
