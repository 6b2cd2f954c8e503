shared uint mailbox;

// Gives the first invocation's value to the whole workgroup.
uint broadcast(uint value)
{
    if (gl_LocalInvocationIndex == 0)
        mailbox = value; // BUG
#if BUG
    memoryBarrierShared();
#else
    barrier();
#endif
    return mailbox; // BUG
}
