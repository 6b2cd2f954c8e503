#version 450
// The last fragment to finish adds up what all have written.
layout(location = 0) out uint colour;
layout(binding = 0) coherent buffer Words { uint done, sum, words[]; };
layout(push_constant) uniform Given { uint hasty; };

void main()
{
    words[uint(gl_FragCoord.y) * 16 + uint(gl_FragCoord.x)] = 1;
    if (hasty == 0)
        memoryBarrierBuffer();
    if (atomicAdd(done, 1) == 255)
        for (int i = 0; i < 256; i++)
            sum += words[i];
    colour = 1;
}
