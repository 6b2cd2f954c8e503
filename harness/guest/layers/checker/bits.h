/* A set of the bytes of a span. Its memory is zeros until it is touched, so a large span that is hardly used is cheap.
 */
#pragma once

#include "checker.h"

typedef struct {
    uint64_t *words;
    uint64_t low, high;
} Bits;

static inline void bits_add(Bits *bits, uint64_t size, uint64_t start, uint64_t end)
{
    if (!bits->words)
        *bits = (Bits){allocate(NULL, (size / 64 + 1) * sizeof *bits->words), start, end};
    bits->low = MIN(bits->low, start);
    bits->high = MAX(bits->high, end);
    for (uint64_t count; start < end; start += count) {
        count = MIN(end - start, 64 - start % 64);
        bits->words[start / 64] |= ~(uint64_t)0 >> (64 - count) << start % 64;
    }
}

static inline uint64_t bits_find(const Bits *bits, uint64_t from, bool set)
{
    for (; from < bits->high; from += 64 - from % 64) {
        uint64_t word = (set ? bits->words[from / 64] : ~bits->words[from / 64]) >> from % 64;
        if (word)
            return MIN(from + __builtin_ctzll(word), bits->high);
    }
    return bits->high;
}

/* Moves `run` to the next run of bytes in the set. It starts as all zeros. */
static inline bool bits_next(const Bits *bits, Range *run)
{
    run->start = bits_find(bits, MAX(run->end, bits->low), true);
    run->end = bits_find(bits, run->start, false);
    return run->start < run->end;
}
