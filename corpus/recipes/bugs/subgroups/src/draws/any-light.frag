#version 450
#extension GL_KHR_shader_subgroup_ballot : require
// Skips a light that reaches no fragment of the subgroup. The mask of all lanes has no room for 32 of them.
layout(location = 0) out float shade;
layout(push_constant) uniform Light { float brightness; };

void main()
{
    uvec4 lit = subgroupBallot(brightness > 0);
#if BUG
    bool some = (lit.x & (1u << gl_SubgroupSize) - 1) != 0; // BUG
#else
    bool some = subgroupBallotBitCount(lit) != 0;
#endif
    shade = some ? brightness : 0;
}
