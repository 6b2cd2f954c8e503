// The filter in CSR form: a row for each kernel, and a column for each channel and tap.
layout(binding = 2) readonly buffer Starts { int starts[]; };
layout(binding = 3) readonly buffer Indices { int indices[]; };
layout(binding = 4) readonly buffer Values { float values[]; };
