#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) uniform sampler1D line;
layout(binding = 1) uniform isampler2DArray layers;
layout(binding = 2) uniform samplerCubeArray cubes;
layout(binding = 3) uniform sampler2DShadow shadow;
layout(binding = 4, r32f) writeonly uniform image3D volume;
layout(binding = 5, r32ui) uniform uimage1D tally;
void main()
{
    ivec3 at = ivec3(gl_GlobalInvocationID);
    vec2 st = (at.xy + 0.5) / 4;
    float sum = texelFetch(line, at.x, 0).g + texelFetch(layers, at, 0).r + textureLod(shadow, vec3(st, 0.5), 0);
    imageStore(volume, at, vec4(sum + textureLod(cubes, vec4(2 * st.x - 1, 1 - 2 * st.y, 1, at.z), 0).r));
    imageAtomicAdd(tally, at.x, 1);
}
