#version 450
// races: many pairs of workgroups meet at the same moment on the driver's threads, and the second reads the first.
// y = 40 * x[:64].repeat(4) * (np.arange(256) % 4 == 0) * 2
// z = 7680 uint32
layout(binding = 2) coherent buffer Z { uint meetings[][3]; };
void main()
{
    uint side = gl_WorkGroupID.x / 3;
    for (uint round = 0; gl_WorkGroupID.x % 3 == 0 && round < 40; round++) {
        uint at = 64 * round + lane;
        meetings[at][side] = x[lane];
        if (BUG == 0)
            memoryBarrierBuffer();
        if (atomicAdd(meetings[at][2], 1) == 1) {
            if (BUG == 0)
                memoryBarrierBuffer();
            atomicAdd(y[4 * lane], meetings[at][0] + meetings[at][1]);
        }
    }
}
