// What the sparse and dense 2-D convolutions share. Images are NCHW, and the output is as large as the input.
// A thread has a pixel along x, a row of the filter matrix (or of the columns) along y, and an image along z.
layout(local_size_x = 64) in;
layout(push_constant) uniform Shape { int channels, kernels, height, width, side, padding; };

#define PIXEL int(gl_GlobalInvocationID.x)
#define ROW int(gl_GlobalInvocationID.y)
#define IMAGE int(gl_GlobalInvocationID.z)
#define PIXELS (height * width)
#define TAPS (channels * side * side)

// Where a tap of this thread's pixel lies in the input, or -1 in the padding.
int tap_index(int tap)
{
    const int x = PIXEL % width + tap % side - padding, y = PIXEL / width + tap / side % side - padding;
    const bool inside = x >= 0 && x < width && y >= 0 && y < height;
    return inside ? ((IMAGE * channels + tap / (side * side)) * height + y) * width + x : -1;
}
