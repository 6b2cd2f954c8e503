#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// The mean brightness of the fragments nearby, which need not fill their subgroup.
layout(location = 0) out float shade;
layout(push_constant) uniform Light { float brightness; };

void main()
{
#if BUG
    shade = subgroupAdd(brightness) / gl_SubgroupSize; // BUG
#else
    shade = subgroupAdd(brightness) / subgroupAdd(1.0);
#endif
}
