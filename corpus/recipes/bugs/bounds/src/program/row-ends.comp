#version 450
#extension GL_EXT_buffer_reference : require
// The length of each row of a sparse matrix, from a table of their starts that it reaches through a device address.
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Table { uint starts[]; };
layout(binding = 0) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Parameters { Table table; uint total; };

void main()
{
    uint row = gl_GlobalInvocationID.x;
    uint end = table.starts[row + 1]; // BUG
    y[row] = (row == 63 ? total : end) - table.starts[row];
}
