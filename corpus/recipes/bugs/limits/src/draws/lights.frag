#version 450
layout(location = 0) flat in uvec4 lights[BUG == 1 ? 20 : 12]; // BUG
layout(location = 0) out uint colour;

void main()
{
    colour = 0;
    for (int i = 0; i < lights.length(); i++)
        colour += lights[i].w;
}
