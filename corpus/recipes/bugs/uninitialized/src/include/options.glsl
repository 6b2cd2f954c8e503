layout(push_constant) uniform Parameters { uint biased; float bias; };

// An `out` parameter does not keep the caller's value.
#if BUG
void read_offset(out float offset)
#else
void read_offset(inout float offset)
#endif
{
    if (biased != 0)
        offset = bias;
}
