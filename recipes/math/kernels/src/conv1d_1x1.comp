#version 450
// One tap, stride 1 and no padding: a product of matrices. A thread takes two places, with no test for borders inside.
#include "conv1d.glsl"

void main()
{
    const int first = int(gl_GlobalInvocationID.x) * 2, group = int(gl_GlobalInvocationID.y);
    if (first >= out_width || group >= out_groups)
        return;
    const int second = min(first + 1, width - 1);

    Out left = first_sum(group), right = left;
    for (int source = 0; source < in_groups; source++)
    {
        left += product(group * in_groups + source, load_in(x[source * width + first]));
        right += product(group * in_groups + source, load_in(x[source * width + second]));
    }
    y[group * out_width + first] = store_out(activate(left));
    y[group * out_width + second] = store_out(activate(right));
}
