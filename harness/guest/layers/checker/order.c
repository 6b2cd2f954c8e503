/* Judges each access of the device against the earlier ones to the same bytes. */
#include "memory.h"

static const char UNORDERED[] = "and no barrier makes the one wait for the other";
static const char UNAVAILABLE[] = "and no barrier has that write in its source stages, source access mask and range";
static const char UNSHOWN[] =
    "and no barrier has this read in its destination stages, destination access mask and range";

/* The first byte of the mark that neither the limit for all memory nor those for ranges take in, or else its end. */
static uint64_t first_left_out(const Mark *mark, uint64_t limit, Marks *limits)
{
    uint64_t byte = mark->range.start;
    if (mark->time < limit)
        return mark->range.end;
    for (Mark each = {0}; marks_next(limits, mark->range, &each) && each.range.start == byte && mark->time < each.time;)
        byte = each.range.end;
    return byte;
}

static bool is_interlocked(const Access *access)
{
    return access->program && access->program->stage == FRAGMENT_SHADER && access->program->alike_in_order;
}

/* Atomic operations need no order among themselves, and an interlock orders the fragments of several draws too. */
static void conflict(const Access *later, const Mark *mark, uint64_t byte, const char *lack)
{
    if (!(access_is_atomic(later, byte) && access_is_atomic(mark->access, byte)) &&
        !(is_interlocked(later) && is_interlocked(mark->access)))
        report_hazard(later, later->kind < WRITES ? "overwrites" : "reads", mark->access,
                      mark->access->kind < WRITES ? "wrote" : "read", byte, lack);
}

/* The limit below which accesses of one kind can be in no conflict with another, whatever their bytes. A write that
 * was made available needs to be made visible only to reads. */
static uint64_t safe_before(const Order *order, Kind earlier, Kind later)
{
    uint64_t limit = order->ran[stage_of(earlier)][stage_of(later)];
    if (earlier < WRITES)
        limit = MIN(order->available[earlier], later < WRITES ? limit : order->shown[earlier][later]);
    return MAX(limit, order->waited);
}

static void judge_mark(Order *order, History *history, const Access *access, const Mark *mark)
{
    Kind earlier = mark->access->kind, later = access->kind;
    uint64_t byte;
    if (mark->time == access->time || mark->time < safe_before(order, earlier, later))
        return;
    if (mark->time >= order->ran[stage_of(earlier)][stage_of(later)])
        conflict(access, mark, mark->range.start, UNORDERED);
    else if ((byte = first_left_out(mark, order->available[earlier], &history->available[earlier])) < mark->range.end)
        conflict(access, mark, byte, UNAVAILABLE);
    else if (later >= WRITES && (byte = first_left_out(mark, order->shown[earlier][later],
                                                       &history->shown[earlier][later])) < mark->range.end)
        conflict(access, mark, byte, UNSHOWN);
}

static Marks *marks_for(History *history, Kind kind)
{
    return kind < WRITES ? &history->writes : &history->reads[stage_of(kind)];
}

static void judge(Device *device, const Access *access)
{
    Order *order = device->own->order;
    History *history = history_of(device, access->memory);
    const Marks *searched = NULL;
    for (Kind earlier = 0; earlier < (access->kind < WRITES ? KINDS : WRITES); earlier++) {
        Marks *marks = marks_for(history, earlier);
        if (marks == searched || history->latest[earlier] < MAX(safe_before(order, earlier, access->kind), 1))
            continue;
        searched = marks;
        for (size_t i = 0; i < access->range_count; i++)
            for (Mark mark = {0}; marks_next(marks, access->ranges[i], &mark);)
                judge_mark(order, history, access, &mark);
    }
    flush_judge(device, access);
}

static void remember(Device *device, const Access *model)
{
    History *history = history_of(device, model->memory);
    Access *access = access_new(model);
    marks_add(marks_for(history, access->kind), access);
    history->latest[access->kind] = access->time;
    if (access->kind < WRITES)
        guard_written(device, access);
    access_drop(access);
}

void order_begin(Device *device, const Access *model)
{
    Access access = *model;
    access.time = device->own->order->time;
    judge(device, &access);
}

void order_finish(Device *device, const Access *model)
{
    Access access = *model;
    access.time = device->own->order->time++;
    remember(device, &access);
}

void order_access(Device *device, const Access *model)
{
    order_begin(device, model);
    order_finish(device, model);
}

static Kind kind_of(const Touch *touch)
{
    if (touch->space == VERTICES)
        return VERTEX_READ;
    Kind in_compute = touch->write ? COMPUTE_WRITE : touch->space == UNIFORM ? COMPUTE_UNIFORM_READ : COMPUTE_READ;
    int stage = touch->program->stage;
    return in_compute + (stage == COMPUTE_SHADER ? 0 : stage == FRAGMENT_SHADER ? FRAGMENT_WRITE : GEOMETRY_WRITE);
}

/* An indirect command has the time at which its arguments were read. */
void order_run(Device *device, const Run *run, const Touches *touches)
{
    Order *order = device->own->order;
    uint64_t time = run->has_arguments ? order->time - 1 : order->time++;
    for (int judged = 0; judged < 2; judged++)
        EACH(touch, *touches) {
            Access access = {.kind = kind_of(touch),
                             .time = time,
                             .command = run->command,
                             .program = touch->program,
                             .memory = touch->memory,
                             .range_count = touch->ranges.length,
                             .reach_count = touch->reaches.length,
                             .ranges = touch->ranges.items,
                             .reaches = touch->reaches.items};
            (judged ? remember : judge)(device, &access);
        }
}
