#version 450
layout(location = 0) out uvec4 colour;
layout(location = 1) out uvec4 without_attachment;
layout(push_constant) uniform Given { uint lazy; };

void fill(out uint red) { red = 1; }

void main()
{
    if (lazy == 0)
        fill(colour.r);
}
