#version 450

// The custom layer's shader. ncnn compiles it, with its own types and buffer macros.

layout(constant_id = 0) const float curvature = 4.f;

layout(binding = 0) buffer bottom_top_blob { sfpvec4 bottom_top_blob_data[]; };

layout(push_constant) uniform parameter
{
    uint n;
} p;

void main()
{
    const uint i = gl_GlobalInvocationID.x;
    if (i >= p.n)
        return;

    const afpvec4 v = buffer_ld4(bottom_top_blob_data, i);
    const afpvec4 result = (v + sqrt(v * v + afp(curvature))) * afp(0.5f);
    buffer_st4(bottom_top_blob_data, i, result);
}
