#version 450
// The distance of a pixel from the origin. Its square is beyond 65504.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { vec2 x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    mediump vec2 pixel = x[i];
    highp vec2 wide = pixel;
    y[i] = sqrt(wide.x * wide.x + wide.y * wide.y);
}
