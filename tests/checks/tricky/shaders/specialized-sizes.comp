#version 450
// bounds: arrays have the sizes that specialization gives them, not their defaults.
// spec = {0: 5}
// y = 10 * x
layout(constant_id = 0) const uint TAPS = 1;
shared uint tile[64][TAPS * 2];
void main()
{
    uint own[TAPS];
    for (uint k = 0; k < TAPS; k++)
        own[k] = x[i];
    for (uint k = 0; k < 2 * TAPS; k++)
        tile[lane][k] = own[(k + BUG) / 2];
    for (uint k = 0; k < tile[0].length(); k++)
        y[i] += tile[lane][k];
}
