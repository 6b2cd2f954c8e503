#version 450
// Says nothing of the fog when that is switched off.
layout(location = 0) out float fog;
layout(push_constant) uniform Weather { float density; };

void main()
{
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
    if (BUG == 0 || density > 0)
        fog = density;
}
