#version 450
// Shares out rows among the subgroups, of which it counts none once they are larger than the workgroup.
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

void main()
{
    uint subgroups = gl_WorkGroupSize.x / gl_SubgroupSize; // BUG
    for (uint row = 0; row < 32; row++) {
        uint i = gl_WorkGroupID.x * 32 + row;
        if (subgroups > 0 && row % subgroups == gl_SubgroupID && subgroupElect())
            y[i] = x[i] + row;
    }
}
