// The five precision variants. sfp* is how a value is stored, afp* how it is computed with.
// Under FP16_PACKED four values take two words; a lone value stays fp32, or two threads would share a word.
#if FP16_STORAGE
#extension GL_EXT_shader_16bit_storage : require
#endif
#if FP16_ARITHMETIC
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define afp float16_t
#define afp4 f16vec4
#else
#define afp float
#define afp4 vec4
#endif

#if FP16_STORAGE
#define sfp float16_t
#define sfp4 f16vec4
#else
#define sfp float
#if FP16_PACKED
#define sfp4 uvec2
#else
#define sfp4 vec4
#endif
#endif

#if FP16_PACKED
afp4 load4(uvec2 v) { return afp4(unpackHalf2x16(v.x), unpackHalf2x16(v.y)); }
uvec2 store4(afp4 v) { return uvec2(packHalf2x16(vec2(v.xy)), packHalf2x16(vec2(v.zw))); }
#else
#define load4(v) afp4(v)
#define store4(v) sfp4(v)
#endif
