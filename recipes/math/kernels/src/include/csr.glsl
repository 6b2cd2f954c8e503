// The filter in CSR form: a row for each kernel, and a column for each channel and tap.
// The rows' starts and the columns share a buffer, since Vulkan guarantees a shader only four.
layout(binding = 2) readonly buffer Pattern { int pattern[]; };
layout(binding = 3) readonly buffer Values { float values[]; };

int start_of(int row) { return pattern[row]; }
int column_of(int entry) { return pattern[kernels + 1 + entry]; }
