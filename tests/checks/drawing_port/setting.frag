#version 450
layout(location = 0) out uint colour;
layout(binding = 1) uniform Settings { uint wanted, unwanted; };

void main()
{
    if (gl_FragCoord.x < 0)
        colour = unwanted;
    else
        colour = wanted;
}
