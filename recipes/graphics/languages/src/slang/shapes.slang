module shapes;

public struct Vertex {
    public float4 position : SV_Position;

    public Vertex moved(float x, float y) {
        return {position + float4(x, y, 0, 0)};
    }
};

public T blend<T : IFloat>(T a, T b, T c, float3 weights) {
    return a * T(weights.x) + b * T(weights.y) + c * T(weights.z);
}
