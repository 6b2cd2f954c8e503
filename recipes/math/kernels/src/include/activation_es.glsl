float activate(float value)
{
#if RELU6
    return clamp(value, 0.0, 6.0);
#else
    return value;
#endif
}
