#version 450
// uninitialized: a loop uses the value of its last round, but not in the first.
// y = 3 * x
void main()
{
    uint previous, sum = 0;
    vec4 padded;
    mat2 square;
    padded.xy = vec2(x[i], 0);
    square[0] = padded.xy;
    for (uint k = 0; k < min(x[i] + 3, 3); k++) {
        bool later = k > 0, large = previous > 0;
        sum += BUG == 1 || later && large ? previous : 0;
        previous = x[i];
    }
    y[i] = sum + uint((padded * 2).x - transpose(square)[0][0]);
}
