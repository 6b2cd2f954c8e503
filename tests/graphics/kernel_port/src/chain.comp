#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float v[]; };
layout(buffer_reference) buffer Job { Floats from; Floats to; float factor; };
layout(binding = 0) buffer Last { Floats last; };
layout(push_constant) uniform P { Job job; int n; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < n)
        job.to.v[i] = job.factor * job.from.v[i];
    if (i == 0)
        last = job.to;
}
