#version 450
// races: a loop with barriers ends by a shared flag, after another count of rounds in each workgroup.
// y = x + np.arange(256) // 64 + 1
shared uint rounds;
void main()
{
    if (lane == 0)
        rounds = 0;
    for (;;) {
        if (lane == 0)
            rounds++;
        barrier();
        if (rounds > gl_WorkGroupID.x)
            break;
        if (BUG == 0)
            barrier();
    }
    y[i] = x[i] + rounds;
}
