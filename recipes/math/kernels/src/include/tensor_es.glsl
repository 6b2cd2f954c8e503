// Buffers of fp32, or of fp16 packed in pairs. GLSL ES has no 16-bit storage.
precision highp float;
precision highp int;

#if FP16
#define Word uint
#define LOAD(buffer, i) unpackHalf2x16(buffer[(i) >> 1])[(i) & 1]
#else
#define Word float
#define LOAD(buffer, i) buffer[i]
#endif
