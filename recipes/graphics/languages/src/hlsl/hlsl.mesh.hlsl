#include "payload.hlsli"

struct Vertex {
    float4 position : SV_Position;
};

[numthreads(1, 1, 1)]
[outputtopology("triangle")]
void main(in payload Payload given, out vertices Vertex corners[4], out indices uint3 triangles[2]) {
    SetMeshOutputCounts(4, 2);
    for (uint corner = 0; corner < 4; corner++)
        corners[corner].position = float4(given.reach * (2 * float2(corner & 1, corner >> 1) - 1), 0, 1);
    triangles[0] = uint3(0, 1, 2);
    triangles[1] = uint3(2, 1, 3);
}
