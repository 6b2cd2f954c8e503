#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint v; };
layout(push_constant) uniform P { Word word; };
void main() { word.v += 5; }
