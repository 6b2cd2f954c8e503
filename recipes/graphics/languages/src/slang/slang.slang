// One file has the entry points of all stages.
import shapes;

static const uint group = 64;
[[vk::binding(0)]] StructuredBuffer<float> x;
[[vk::binding(1)]] RWStructuredBuffer<float> y;
groupshared float tile[group];

[shader("compute")]
[numthreads(group, 1, 1)]
void comp(uint3 id : SV_DispatchThreadID, uint local : SV_GroupIndex) {
    tile[local] = x[id.x];
    GroupMemoryBarrierWithGroupSync();
    y[id.x] = FACTOR * tile[group - 1 - local];
}

[shader("vertex")]
Vertex vert(float2 position) {
    return {float4(0.5 * position, 0, 1)};
}

struct Levels {
    float outer[3] : SV_TessFactor;
    float inner : SV_InsideTessFactor;
};

Levels levels() {
    return {{2, 2, 2}, 2};
}

[shader("hull")]
[domain("tri")]
[partitioning("integer")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(3)]
[patchconstantfunc("levels")]
Vertex tesc(InputPatch<Vertex, 3> patch, uint corner : SV_OutputControlPointID) {
    return {patch[corner].position * float4(0.5, 1, 1, 1)};
}

[shader("domain")]
[domain("tri")]
Vertex tese(float3 at : SV_DomainLocation, const OutputPatch<Vertex, 3> patch) {
    return Vertex(blend(patch[0].position, patch[1].position, patch[2].position, at)).moved(0, 0.25);
}

[shader("geometry")]
[maxvertexcount(3)]
void geom(triangle Vertex corners[3], inout TriangleStream<Vertex> stream) {
    for (int corner = 0; corner < 3; corner++)
        stream.Append(corners[corner].moved(0.25, 0));
}

[shader("fragment")]
float4 frag(float4 at : SV_Position) : SV_Target {
    return float4(at.xy / 32, 0.25, 1);
}

struct Payload {
    float reach;
};

groupshared Payload payload;

[shader("amplification")]
[numthreads(1, 1, 1)]
void task() {
    payload.reach = 0.75;
    DispatchMesh(1, 1, 1, payload);
}

[shader("mesh")]
[numthreads(1, 1, 1)]
[outputtopology("triangle")]
void mesh(in payload Payload given, OutputVertices<Vertex, 4> corners, OutputIndices<uint3, 2> triangles) {
    SetMeshOutputCounts(4, 2);
    for (uint corner = 0; corner < 4; corner++)
        corners[corner] = {float4(given.reach * (2 * float2(corner & 1, corner >> 1) - 1), 0, 1)};
    triangles[0] = uint3(0, 1, 2);
    triangles[1] = uint3(2, 1, 3);
}
