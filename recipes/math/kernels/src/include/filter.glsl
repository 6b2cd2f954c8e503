// A 3x3 filter over a texture. The sampler's address mode decides what lies beyond the edges.
layout(binding = 0) uniform sampler2D photo;
layout(push_constant) uniform Parameters { mat3 weights; };

vec4 filtered(vec2 center)
{
    vec4 sum = vec4(0);
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++)
            sum += weights[y][x] * textureLod(photo, (center + vec2(x - 1, y - 1)) / textureSize(photo, 0), 0);
    return sum;
}
