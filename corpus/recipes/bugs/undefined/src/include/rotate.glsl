uint rotate_left(uint word, uint bits)
{
#if BUG
    return word << bits | word >> (32 - bits); // BUG
#else
    return word << bits | word >> ((32 - bits) & 31);
#endif
}
