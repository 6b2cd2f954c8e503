#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) uniform sampler wrap;
layout(binding = 1, rgba8) writeonly uniform image2DArray dst;
layout(set = 1, binding = 0) uniform texture2D photos[];
void main()
{
    ivec3 at = ivec3(gl_GlobalInvocationID);
    imageStore(dst, at, textureLod(sampler2D(photos[gl_WorkGroupID.z], wrap), (at.xy + vec2(1.5, 0.5)) / 4, 0));
}
