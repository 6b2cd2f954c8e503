// Every operand comes from the caller, so no compiler can fold a chain; and each thread reports how often it looped,
// since lavapipe ends a long loop early and says nothing.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
#if BFLOAT16
#extension GL_EXT_bfloat16 : require
#elif FLOAT8_E4M3
#extension GL_EXT_float_e4m3 : require
#elif FLOAT8_E5M2
#extension GL_EXT_float_e5m2 : require
#endif

layout(local_size_x_id = 0) in;
layout(push_constant) uniform Operands { int loops, a, b; };
layout(binding = 0) writeonly buffer Results { uvec2 results[]; }; // the sum of the chains, and the turns

void report(uint sum, uint turns)
{
    results[gl_GlobalInvocationID.x] = uvec2(sum, turns);
}

// Each chain of each thread starts elsewhere, so none can stand in for another.
int start(int chain)
{
    return int(gl_LocalInvocationID.x & 3u) + chain;
}
