#include "sizes.h"
StructuredBuffer<float> x : register(t0);
RWStructuredBuffer<float> y : register(u1);
groupshared float tile[GROUP];

[numthreads(GROUP, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint local : SV_GroupIndex) {
    tile[local] = x[id.x];
    GroupMemoryBarrierWithGroupSync();
    y[id.x] = FACTOR * tile[GROUP - 1 - local];
}
