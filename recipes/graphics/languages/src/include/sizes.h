// For GLSL and HLSL alike.
#define GROUP 64
#define PIXELS 32.0
