#version 450
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { uint rows; };

void main()
{
    for (uint row = gl_WorkGroupID.y; row < rows; row += gl_NumWorkGroups.y)
        y[row] = 2 * row;
}
