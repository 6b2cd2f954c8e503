shared uint passed[256];

uint first_subgroup(uint v)
{
    if (gl_SubgroupID == 0)
        return subgroupAdd(v);
    return 0;
}

uint both_branches(uint v)
{
    if (gl_SubgroupInvocationID % 2 == 0)
        v = subgroupAdd(v);
    else
        v = subgroupMax(v);
    return v;
}

uint halves(uint v)
{
    switch (gl_SubgroupInvocationID * 2 / gl_SubgroupSize) {
    case 0:
        v = subgroupAdd(v);
        break;
    default:
        v = subgroupMin(v);
    }
    return v;
}

uint looped(uint v)
{
    uint total = 0;
    for (uint turn = 0; turn < v % 4; turn++) {
        if (v % 5 == turn)
            continue;
        total += subgroupAdd(v) * (turn + 1);
    }
    return total;
}

uint returning(uint v)
{
    if (v % 3 == 0)
        return 0;
    return subgroupAdd(v);
}

uint through_shared(uint v)
{
    if (subgroupElect())
        passed[gl_SubgroupID] = v;
    subgroupBarrier();
    return passed[gl_SubgroupID];
}
