#include "payload.hlsli"
groupshared Payload payload;

[numthreads(1, 1, 1)]
void main() {
    payload.reach = 0.75;
    DispatchMesh(1, 1, 1, payload);
}
