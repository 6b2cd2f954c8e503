// What the 1-D convolutions share. Channels come in groups of IN and OUT, each 1 or 4.
//   x        [input groups][width][IN]
//   weights  [output groups][input groups][taps][OUT][IN]
//   y        [output groups][output width][OUT]
#include "precision.glsl"

#if IN == 4
#define StoredIn sfp4
#define In afp4
#define load_in load4
#else
#define StoredIn sfp
#define In afp
#define load_in afp
#endif
#if OUT == 4
#define StoredOut sfp4
#define Out afp4
#define load_out load4
#define store_out store4
#else
#define StoredOut sfp
#define Out afp
#define load_out afp
#define store_out sfp
#endif

layout(local_size_x = 8, local_size_y = 2) in;
layout(binding = 0) readonly buffer X { StoredIn x[]; };
layout(binding = 1) readonly buffer Weights { StoredIn weights[]; };
layout(binding = 2) readonly buffer Bias { StoredOut bias[]; };
layout(binding = 3) writeonly buffer Y { StoredOut y[]; };

layout(constant_id = 0) const bool has_bias = false;
layout(constant_id = 1) const int activation = 0; // none, ReLU, leaky ReLU, sigmoid
#if PUSH
layout(push_constant) uniform Shape { int width, in_groups, out_width, out_groups; };
#else
layout(constant_id = 2) const int width = 1;
layout(constant_id = 3) const int in_groups = 1;
layout(constant_id = 4) const int out_width = 1;
layout(constant_id = 5) const int out_groups = 1;
#endif

Out first_sum(int group)
{
    return has_bias ? load_out(bias[group]) : Out(0);
}

Out product(int tap, In value)
{
#if OUT == 4
    Out sum;
    for (int lane = 0; lane < 4; lane++)
        sum[lane] = dot(load_in(weights[tap * 4 + lane]), value);
    return sum;
#else
    return dot(load_in(weights[tap]), value);
#endif
}

Out activate(Out sum)
{
    if (activation == 1) return max(sum, Out(0));
    if (activation == 2) return max(sum, sum * afp(0.125));
    if (activation == 3) return Out(1) / (Out(1) + exp(-sum));
    return sum;
}
