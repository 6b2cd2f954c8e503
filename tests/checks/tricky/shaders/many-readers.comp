#version 450
// races: all read a word, and one of them then writes it.
// y = x[::64].repeat(64)
shared uint word;
void main()
{
    if (lane == 0)
        word = x[i];
    barrier();
    y[i] = word;
    if (BUG == 0)
        barrier();
    if (lane == 63)
        word = 0;
}
