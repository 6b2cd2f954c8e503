/* Finds the bytes that the host changed in memory that is not coherent, and did not flush.
 *
 * A shadow holds the contents as of the last flush or batch; what differs from it before the next batch is the host's
 * doing. To protect pages against writes would break each read() into mapped memory. Instead the system is asked which
 * pages of a view have been touched since the layer last dropped them from it, and only those are compared. */
#include "memory.h"

#include <sys/mman.h>

typedef void Visit(Memory *memory, Range range);

/* The shadow is kept as the difference from new memory, so its pages cost nothing until they are used. */
static uint64_t when_new(const Memory *memory, uint64_t byte)
{
    return byte < memory->backing.poisoned ? (uint64_t)POISON << 32 | POISON : 0;
}

static void accept(Memory *memory, Range range)
{
    const uint64_t *words = (const uint64_t *)memory->backing.own;
    for (uint64_t i = range.start / 8; i < (range.end + 7) / 8; i++)
        if (memory->shadow[i] != (words[i] ^ when_new(memory, 8 * i)))
            memory->shadow[i] = words[i] ^ when_new(memory, 8 * i);
}

static void note_changes(Memory *memory, Range range)
{
    const uint64_t *words = (const uint64_t *)memory->backing.own;
    for (uint64_t i = range.start / 8; i < range.end / 8; i++) {
        uint64_t changed = words[i] ^ when_new(memory, 8 * i) ^ memory->shadow[i];
        if (!changed)
            continue;
        memory->shadow[i] ^= changed;
        for (uint64_t byte = 8 * i; changed; changed >>= 8, byte++)
            if (changed & 0xff)
                bits_add(&memory->unflushed, memory->backing.size, byte, byte + 1);
    }
}

/* A page is dropped before it is visited, so that another thread's write is never lost between the two. */
static void visit_touched(Memory *memory, char *view, Visit *visit)
{
    Ranges touched = backing_touched(&memory->backing, view);
    EACH(range, touched)
        visit(memory, *range);
    free(touched.items);
}

static void visit_mapped(Device *device, bool by_host)
{
    pthread_mutex_lock(&memory_lock);
    EACH(each, memories)
        if ((*each)->device == device && (*each)->mapped)
            visit_touched(*each, by_host ? (*each)->backing.host : (*each)->backing.device,
                          by_host ? note_changes : accept);
    pthread_mutex_unlock(&memory_lock);
}

/* Both are for a device that is idle. */
void flush_before_batch(Device *device) { visit_mapped(device, true); }

void flush_after_batch(Device *device) { visit_mapped(device, false); }

void flush_mapping(Memory *memory, bool mapped, bool idle)
{
    if (!memory->shadow)
        memory->shadow = mmap(NULL, memory->backing.size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory->shadow == MAP_FAILED)
        abort();
    if (mapped)
        visit_touched(memory, memory->backing.device, accept);
    else
        visit_touched(memory, memory->backing.host, idle ? note_changes : accept);
    memory->mapped = mapped;
}

static void clear(Bits *bits, Range range)
{
    uint64_t end = MIN(range.end, bits->high);
    for (uint64_t start = MAX(range.start, bits->low), count; start < end; start += count) {
        count = MIN(end - start, 64 - start % 64);
        bits->words[start / 64] &= ~(~(uint64_t)0 >> (64 - count) << start % 64);
    }
}

void flush_range(Memory *memory, Range range)
{
    if (memory->mapped && range.end - range.start == memory->size)
        visit_touched(memory, memory->backing.host, accept);
    else if (memory->shadow)
        accept(memory, range);
    clear(&memory->unflushed, range);
}

void flush_judge(Device *device, const Access *access)
{
    Memory *memory = memory_of(device, access->memory);
    if (!memory || memory->coherent)
        return;
    pthread_mutex_lock(&memory_lock);
    for (size_t i = 0; memory->unflushed.words && i < access->range_count; i++) {
        Range range = access->ranges[i], run = {0};
        Bits within = {memory->unflushed.words, MAX(memory->unflushed.low, range.start),
                       MIN(memory->unflushed.high, range.end)};
        if (access->kind < WRITES)
            clear(&memory->unflushed, range);
        else if (bits_next(&within, &run))
            report_hazard(access, "reads", NULL, "wrote", run.start,
                          "which is not coherent, with no vkFlushMappedMemoryRanges before the submission");
    }
    pthread_mutex_unlock(&memory_lock);
}

void flush_free(Memory *memory)
{
    if (memory->shadow)
        munmap(memory->shadow, memory->backing.size);
    free(memory->unflushed.words);
}
