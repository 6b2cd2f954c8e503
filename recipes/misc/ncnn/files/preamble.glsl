// What compile_spirv_module() in src/gpu.cpp puts before ncnn_glsl_ext.comp, for a device that has
// only what the variant needs.
#if NCNN_fp16_storage
#extension GL_EXT_shader_16bit_storage : require
#endif
#if NCNN_fp16_arithmetic
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#if NCNN_int8_storage
#extension GL_EXT_shader_8bit_storage : require
#endif
