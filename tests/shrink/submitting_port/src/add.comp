#version 450
layout(local_size_x = 4) in;
layout(constant_id = 7) const uint factor = 1;
layout(constant_id = 2) const uint unused = 0;
layout(binding = 0) buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };
layout(push_constant) uniform P { uint a, b; };
void main() { y[gl_GlobalInvocationID.x] += x[gl_GlobalInvocationID.x] * factor + a + b + unused; }
