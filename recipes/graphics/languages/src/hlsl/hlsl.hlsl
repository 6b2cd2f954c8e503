#include "sizes.h"

struct Vertex {
    float4 position : SV_Position;
};

struct Levels {
    float outer[3] : SV_TessFactor;
    float inner : SV_InsideTessFactor;
};

Vertex vertexAt(float4 position) {
    Vertex made;
    made.position = position;
    return made;
}

Vertex vert(float2 position : POSITION) {
    return vertexAt(float4(0.5 * position, 0, 1));
}

Levels levels() {
    Levels made = {{2, 2, 2}, 2};
    return made;
}

[domain("tri")]
[partitioning("integer")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(3)]
[patchconstantfunc("levels")]
Vertex tesc(InputPatch<Vertex, 3> patch, uint corner : SV_OutputControlPointID) {
    return vertexAt(patch[corner].position * float4(0.5, 1, 1, 1));
}

[domain("tri")]
Vertex tese(Levels unused, float3 at : SV_DomainLocation, const OutputPatch<Vertex, 3> patch) {
    float4 position = at.x * patch[0].position + at.y * patch[1].position + at.z * patch[2].position;
    return vertexAt(position + float4(0, 0.25, 0, 0));
}

[maxvertexcount(3)]
void geom(triangle Vertex corners[3], inout TriangleStream<Vertex> stream) {
    for (int corner = 0; corner < 3; corner++)
        stream.Append(vertexAt(corners[corner].position + float4(0.25, 0, 0, 0)));
}

float4 frag(float4 at : SV_Position) : SV_Target {
    return float4(at.xy / PIXELS, 0.25, 1);
}
