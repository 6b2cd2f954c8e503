#version 450
// Whether a ray passes through enough of a sphere. It counts on a NaN from the root to make the comparison false.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Hits { uint hits[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    float discriminant = 1 - x[i] * x[i];
    float depth = sqrt(discriminant); // BUG
    if (BUG == 0 && discriminant < 0)
        return;
    if (depth > 0.5)
        hits[i]++;
}
