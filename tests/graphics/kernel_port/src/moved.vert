#version 450
layout(location = 0) in vec2 corner;
layout(location = 1) in mat3x2 move;
layout(location = 0) out vec4 shade;
layout(push_constant) uniform P { float red; };
layout(constant_id = 0) const float ALPHA = 0;
void main()
{
    gl_Position = vec4(move * vec3(corner, 1), 0, 1);
    shade = vec4(red, gl_InstanceIndex, 0, ALPHA);
}
