#version 450
// undefined: an undefined value stands beside a condition that decides alone.
// y = x > 600
void main()
{
    float signed = x[i] - 500.5;
    bool defined = signed > 0, large = sqrt(signed) > 10;
    bvec2 both = bvec2(defined, large);
    if (BUG == 1 ? large : !(!defined || !large) && all(both))
        y[i] = 1;
}
