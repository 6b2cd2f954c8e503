/* Keeps the host out of the pages that hold what it may not read yet: what the device wrote, until the host has waited
 * for it and, in memory that is not coherent, has then invalidated it. */
#include "memory.h"

#include <sys/mman.h>

/* A closed page may hold other bytes too. An instruction that uses those runs alone, and the page is closed again.
 * That is slow, so it is rationed; without a ration, the page stays open. */
enum { MOST_STEPS = 4096, STEPS_PER_BATCH = 16 };
static int steps = MOST_STEPS;

typedef struct {
    Memory *memory;
    uint64_t page;
} Ajar;
static LIST(Ajar) ajar;

static Range pages_over(Range bytes) { return (Range){bytes.start / PAGE, (bytes.end + PAGE - 1) / PAGE}; }

static Range bytes_of(uint64_t page) { return (Range){page * PAGE, (page + 1) * PAGE}; }

static void open_all(Memory *memory)
{
    if (memory->hull.end) {
        mprotect(memory->backing.host, memory->backing.size, PROT_READ | PROT_WRITE);
        memset(memory->closed + memory->hull.start, 0, (memory->hull.end - memory->hull.start) * sizeof(uint64_t));
    }
    memory->hull = (Range){0};
}

/* The system limits the number of pieces that mappings are cut into. To open everything always works. */
static void protect(Memory *memory, uint64_t first, uint64_t end, int access)
{
    if (first < end && mprotect(memory->backing.host + first * PAGE, (end - first) * PAGE, access))
        open_all(memory);
}

static void close_pages(Memory *memory, Range pages, uint64_t time)
{
    if (!memory->closed)
        memory->closed = allocate(NULL, memory->backing.size / PAGE * sizeof *memory->closed);
    bool some_open = false;
    for (uint64_t page = pages.start; page < pages.end; page++) {
        some_open |= !memory->closed[page];
        memory->closed[page] = time;
    }
    if (!some_open)
        return;
    memory->hull = (Range){memory->hull.end ? MIN(memory->hull.start, pages.start) : pages.start,
                           MAX(memory->hull.end, pages.end)};
    faults_catch();
    protect(memory, pages.start, pages.end, PROT_NONE);
}

/* Opens those that were closed for a write before `limit`. */
static void open_pages(Memory *memory, Range pages, uint64_t limit)
{
    for (uint64_t page = MAX(pages.start, memory->hull.start); page < MIN(pages.end, memory->hull.end); page++) {
        uint64_t first = page;
        for (; page < pages.end && memory->closed[page] && memory->closed[page] < limit; page++)
            memory->closed[page] = 0;
        protect(memory, first, page, PROT_READ | PROT_WRITE);
    }
}

/* A system call fails on a closed page, and a correct program may make one for the neighbours of these bytes. So a
 * range that fills some pages closes only those. */
void guard_written(Device *device, Access *access)
{
    Memory *memory = memory_of(device, access->memory);
    if (!memory)
        return;
    pthread_mutex_lock(&memory_lock);
    marks_add(&memory->unseen, access);
    Range run = {0};
    for (const Range *each = access->ranges; each < access->ranges + access->range_count; each++) {
        Range pages = pages_over((Range){each->start, MIN(each->end, memory->size)});
        Range filled = {(each->start + PAGE - 1) / PAGE, each->end < memory->size ? each->end / PAGE : pages.end};
        if (filled.start < filled.end)
            pages = filled;
        if (pages.start < run.start || pages.start > run.end) {
            close_pages(memory, run, access->time);
            run = pages;
        }
        run.end = MAX(run.end, pages.end);
    }
    close_pages(memory, run, access->time);
    pthread_mutex_unlock(&memory_lock);
}

void guard_waited(Device *device, VkDeviceMemory handle, uint64_t last_write)
{
    Memory *memory = memory_of(device, handle);
    if (!memory || !memory->coherent)
        return;
    pthread_mutex_lock(&memory_lock);
    if (last_write < time_waited(device)) {
        open_all(memory);
        marks_clear(&memory->unseen);
    } else
        open_pages(memory, memory->hull, time_waited(device));
    pthread_mutex_unlock(&memory_lock);
}

/* Forgets the writes in the range that the host has waited for, and opens their pages. */
static void release(Memory *memory, Range range, Range pages)
{
    uint64_t waited = time_waited(memory->device);
    for (Mark mark = {0}; marks_next(&memory->unseen, range, &mark);)
        if (mark.time < waited)
            marks_erase(&memory->unseen, mark.range);
    open_pages(memory, pages, waited);
}

static bool cuts_a_write(Memory *memory, uint64_t byte)
{
    Mark mark = {0};
    return byte % PAGE && marks_next(&memory->unseen, (Range){byte - 1, byte + 1}, &mark) &&
           mark.range.end - mark.range.start == 2;
}

/* A page at either end stays closed only if the range falls short of what one command wrote there. */
void guard_invalidated(Memory *memory, Range range)
{
    Range pages = pages_over(range);
    pages.start += cuts_a_write(memory, range.start);
    pages.end -= cuts_a_write(memory, range.end);
    release(memory, range, pages);
}

void guard_forget(Device *device, Span span)
{
    Memory *memory = memory_of(device, span.memory);
    if (!memory || memory->coherent)
        return;
    Range range = {span.start, MIN(span.start + span.size, memory->size)};
    pthread_mutex_lock(&memory_lock);
    release(memory, range, pages_over(range));
    pthread_mutex_unlock(&memory_lock);
}

void guard_free(Memory *memory)
{
    for (size_t i = ajar.length; i--;)
        if (ajar.items[i].memory == memory)
            ajar.items[i] = ajar.items[--ajar.length];
    open_all(memory);
    marks_clear(&memory->unseen);
    free(memory->closed);
}

typedef struct {
    const Access *access;
    uint64_t byte;
    bool write, early;
} Trespass;

static void *report_trespass(void *data)
{
    const Trespass *trespass = data;
    report_hazard(NULL, trespass->write ? "overwrites" : "reads", trespass->access, "wrote", trespass->byte,
                  trespass->early ? "before it has waited for that command"
                                  : "which is not coherent, with no vkInvalidateMappedMemoryRanges after the wait");
    return NULL;
}

/* A signal's handler may be on a stack of a few kilobytes, so a thread of its own writes the finding. */
static void report_apart(Trespass trespass)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, report_trespass, &trespass))
        report_trespass(&trespass);
    else
        pthread_join(thread, NULL);
}

static Outcome judge_fault(Memory *memory, uint64_t byte, bool write, bool can_step)
{
    uint64_t page = byte / PAGE, waited = time_waited(memory->device);
    Mark mark = {0};
    bool written = marks_next(&memory->unseen, (Range){byte, byte + 1}, &mark), early = mark.time >= waited;
    bool trespass = written && (early || (!memory->coherent && !write));
    if (trespass)
        report_apart((Trespass){mark.access, byte, write, early});
    /* The host may read what it wrote itself, and which bytes those are will not be known. */
    if (write && !memory->coherent)
        release(memory, bytes_of(page), (Range){page, page + 1});
    bool step = memory->closed[page] && !trespass && can_step && steps;
    if (step) {
        steps--;
        PUSH(ajar, (Ajar){memory, page});
    } else
        memory->closed[page] = 0;
    protect(memory, page, page + 1, PROT_READ | PROT_WRITE);
    return step ? STEP : GO_ON;
}

Outcome guard_fault(const char *address, bool write, bool can_step)
{
    Outcome outcome = NOT_OURS;
    pthread_mutex_lock(&memory_lock);
    EACH(each, memories) {
        uint64_t byte = (uintptr_t)address - (uintptr_t)(*each)->backing.host;
        if (byte < (*each)->backing.size && (*each)->closed)
            outcome = judge_fault(*each, byte, write, can_step);
    }
    pthread_mutex_unlock(&memory_lock);
    return outcome;
}

void guard_stepped(void)
{
    pthread_mutex_lock(&memory_lock);
    EACH(each, ajar)
        if (each->memory->closed[each->page])
            protect(each->memory, each->page, each->page + 1, PROT_NONE);
    ajar.length = 0;
    pthread_mutex_unlock(&memory_lock);
}

void guard_refill(void)
{
    pthread_mutex_lock(&memory_lock);
    steps = MIN(steps + STEPS_PER_BATCH, MOST_STEPS);
    pthread_mutex_unlock(&memory_lock);
}
