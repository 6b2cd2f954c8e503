#version 450
layout(location = 0) out uint colour;
layout(binding = 0) buffer Marks { uint marks[]; };

void main()
{
    // The triangle covers the 120 pixels whose coordinates add up to less than 15, which are numbered by diagonals.
    uint diagonal = uint(gl_FragCoord.x) + uint(gl_FragCoord.y);
    colour = uint(fwidth(gl_FragCoord.x));
    marks[diagonal * (diagonal + 1) / 2 + uint(gl_FragCoord.y) + 20 * BUG] += 1;
}
