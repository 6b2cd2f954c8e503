#version 450
// bounds: an open array starts after a header.
// y = x
// z = 800 uint32
layout(binding = 2) coherent buffer Z { uvec4 header[3]; uvec3 items[]; };
void main()
{
    if (i < items.length() + BUG)
        items[i] = uvec3(x[i]);
    y[i] = x[i];
}
