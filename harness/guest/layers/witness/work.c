/* The work that is recorded in a command buffer, and how much of it the device has done. */
#include "witness.h"

enum { LOOK_BACK = 256 }; /* for work to merge with, which only saves events */

bool work_is_sure(const Work *work) { return !work->arguments[RECORDS].buffer && !work->arguments[CONDITION].buffer; }

static bool can_merge(const Work *a, const Work *b)
{
    const Argument *first = &a->arguments[CONDITION], *second = &b->arguments[CONDITION];
    return a->kind == b->kind && a->program == b->program && !a->arguments[RECORDS].buffer &&
           !b->arguments[RECORDS].buffer && a->inverted == b->inverted && !memcmp(first, second, sizeof *first);
}

static void merge(Works *works, Work work)
{
    for (size_t back = 1; back <= MIN(works->length, LOOK_BACK); back++)
        if (can_merge(&works->items[works->length - back], &work)) {
            works->items[works->length - back].count += work.count;
            return;
        }
    PUSH(*works, work);
}

void work_add(Commands *commands, Work work)
{
    /* Conditional rendering does not apply to ray traces. */
    if (commands->predicate.buffer && (work.kind == DISPATCH || work.kind == DRAW)) {
        work.arguments[CONDITION] = commands->predicate;
        work.inverted = commands->inverted;
    }
    bool unread = false;
    for (int i = 0; i < ARGUMENTS; i++)
        unread |= work.arguments[i].buffer && !work.arguments[i].reading;
    merge(unread ? &commands->unread : &commands->work, work);
}

/* Nothing can be copied inside a render pass, so the arguments of draws wait for its end (see passes.c). */
void work_record(VkCommandBuffer handle, Work work)
{
    Commands *commands = commands_of(handle);
    if (!commands || !work.count)
        return;
    Device *device = device_of(handle);
    work.program = commands->last = bound_for(device, &commands->bound, work.kind);
    work_add(commands, work);
    if (work.kind == DISPATCH || work.kind == TRACE)
        work_read(device, commands, handle);
}

/* Work that the device may skip is no evidence without its reading, so it is left out if there is no memory for one. */
void work_read(Device *device, Commands *commands, VkCommandBuffer into)
{
    if (!commands->unread.length)
        return;
    pthread_mutex_lock(&device->own->lock);
    Reading *reading = reading_record(device, into, &commands->unread);
    pthread_mutex_unlock(&device->own->lock);
    if (reading) {
        PUSH(commands->readings, reading);
        EACH(work, commands->unread)
            PUSH(commands->work, *work);
    }
    commands->unread.length = 0;
}

static uint64_t busy_records(const Work *work, const volatile uint32_t *record, uint64_t records)
{
    uint64_t busy = 0;
    for (; records--; record += work->stride) {
        uint32_t smallest = UINT32_MAX;
        for (uint32_t i = 0; i < work->sizes; i++)
            smallest = MIN(smallest, record[i]);
        busy += smallest >= work->least;
    }
    return busy;
}

bool work_done(const Work *work, uint64_t *count)
{
    const volatile uint32_t *words[ARGUMENTS] = {0};
    for (int i = 0; i < ARGUMENTS; i++) {
        const Argument *argument = &work->arguments[i];
        if (!argument->buffer)
            continue;
        if (!(words[i] = reading_words(argument->reading)))
            return false;
        words[i] += argument->at;
    }
    *count = words[NUMBER] ? MIN(*words[NUMBER], work->count) : work->count;
    if (words[CONDITION] && !*words[CONDITION] != work->inverted)
        *count = 0;
    if (words[RECORDS])
        *count = busy_records(work, words[RECORDS], *count);
    return true;
}
