#version 450
layout(location = 0) in uint place;

void main()
{
    gl_Position = vec4(place, 0, 0, 1);
}
