#version 450
layout(binding = 0) volatile buffer X { uint x[]; };
void main()
{
    while (x[0] != 0)
        x[1] += 1;
}
