#version 450
layout(set = 1, binding = 1) uniform U { uint u; };
layout(set = 1, binding = 3) buffer Row { uint v; } rows[2];
layout(set = 1, binding = 4) buffer Sum { uint sum; };
layout(set = 0, binding = 0) uniform Inline { uint first, second; };
layout(set = 0, binding = 1) uniform W { uint w; };
void main() { sum = u + rows[0].v + rows[1].v + second + w; }
