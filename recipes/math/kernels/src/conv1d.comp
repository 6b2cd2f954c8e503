#version 450
#include "conv1d.glsl"

const int SAME = -1; // pad so that the output has ceil(width / stride) places; an odd one goes to the right

layout(constant_id = 6) const int taps = 1;
layout(constant_id = 7) const int stride = 1;
layout(constant_id = 8) const int dilation = 1;
layout(constant_id = 9) const int pad_left = 0;

void main()
{
    const int place = int(gl_GlobalInvocationID.x), group = int(gl_GlobalInvocationID.y);
    if (place >= out_width || group >= out_groups)
        return;

    const int reach = (out_width - 1) * stride + (taps - 1) * dilation + 1;
    const int start = place * stride - (pad_left == SAME ? max(reach - width, 0) / 2 : pad_left);

    Out sum = first_sum(group);
    for (int source = 0; source < in_groups; source++)
        for (int tap = 0; tap < taps; tap++)
        {
            const int at = start + tap * dilation;
            if (at >= 0 && at < width)
                sum += product((group * in_groups + source) * taps + tap, load_in(x[source * width + at]));
        }
    y[group * out_width + place] = store_out(activate(sum));
}
