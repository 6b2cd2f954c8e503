#version 450
#extension GL_EXT_buffer_reference : require
// The width of each column, from a table of where they start.
layout(location = 0) out uint colour;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Table { uint starts[]; };
layout(push_constant) uniform Parameters { Table table; uint total; };

void main()
{
    uint x = uint(gl_FragCoord.x);
    uint next = table.starts[x + 1]; // BUG
    colour = (x == 15 ? total : next) - table.starts[x];
}
