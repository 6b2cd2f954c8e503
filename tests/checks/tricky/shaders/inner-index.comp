#version 450
// bounds: each index of an array of arrays has its own limit, and so has that of a vector.
// y = 2 * x
shared uint grid[9][8];
void main()
{
    grid[lane / 8][lane % 8] = x[i];
    if (lane < 8)
        grid[8][lane] = 0;
    barrier();
    const uint steps[3] = {0, 1, 2};
    uvec3 vector = uvec3(x[i]);
    y[i] = grid[lane / 8][lane % 8 + BUG] + vector[steps[lane % 3]] + (i + 256 < x.length() ? x[i + 256] : 0);
}
