/* A map is a search tree of ranges. */
#include "marks.h"

#include <search.h>

enum { MOST_DEFERRED = 1 << 12, MOST_DEFERRED_RANGES = 1 << 20 };

Access *access_new(const Access *model)
{
    size_t ranges = model->range_count * sizeof(Range), reaches = model->reach_count * sizeof(Reach);
    Access *access = allocate(NULL, sizeof *access + ranges + reaches);
    *access = *model;
    access->holders = 1;
    access->ranges = ranges ? memcpy(access + 1, model->ranges, ranges) : NULL;
    access->reaches = reaches ? memcpy((char *)(access + 1) + ranges, model->reaches, reaches) : NULL;
    return access;
}

/* The maps that hold an access are not all under one lock. */
static Access *hold(Access *access)
{
    if (access)
        __atomic_add_fetch(&access->holders, 1, __ATOMIC_RELAXED);
    return access;
}

void access_drop(Access *access)
{
    if (access && !__atomic_sub_fetch(&access->holders, 1, __ATOMIC_ACQ_REL))
        free(access);
}

static bool covers(Range range, uint64_t byte) { return range.start <= byte && byte < range.end; }

/* Of the sites that reach over the byte, that with the shortest reach is the likeliest to have touched it. */
const Site *access_site(const Access *access, uint64_t byte)
{
    const Reach *best = NULL;
    for (size_t i = 0; i < access->reach_count; i++) {
        const Reach *each = &access->reaches[i];
        if (covers(each->range, byte) &&
            (!best || each->range.end - each->range.start < best->range.end - best->range.start))
            best = each;
    }
    return best ? best->site : NULL;
}

bool access_is_atomic(const Access *access, uint64_t byte)
{
    for (size_t i = 0; i < access->reach_count; i++) {
        const Reach *each = &access->reaches[i];
        if (covers(each->range, byte) && (each->site->kind == ATOMIC || each->site->kind == ATOMIC_READ))
            return true;
    }
    return false;
}

/* Ranges that overlap count as equal, so a search finds one of those that overlap its key. */
static int compare(const void *first, const void *second)
{
    const Range *a = first, *b = second;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

static Mark *any(const Marks *marks, Range range)
{
    Mark **found = range.start < range.end ? tfind(&range, &marks->tree, compare) : NULL;
    return found ? *found : NULL;
}

static void insert(Marks *marks, Mark mark)
{
    hold(mark.access);
    if (!tsearch(duplicate(&mark, sizeof mark), &marks->tree, compare))
        abort();
}

static void mark_free(void *mark)
{
    access_drop(((Mark *)mark)->access);
    free(mark);
}

static void cut(Marks *marks, Mark *mark, Range range)
{
    Range old = mark->range;
    if (old.start < range.start) {
        mark->range.end = range.start;
        if (range.end < old.end)
            insert(marks, (Mark){{range.end, old.end}, mark->time, mark->access});
    } else if (range.end < old.end)
        mark->range.start = range.end;
    else {
        tdelete(mark, &marks->tree, compare);
        mark_free(mark);
    }
}

static void put(Marks *marks, Mark new)
{
    for (Mark *old; (old = any(marks, new.range)); cut(marks, old, new.range))
        if (old->range.start == new.range.start && old->range.end == new.range.end) {
            hold(new.access);
            access_drop(old->access);
            *old = new;
            return;
        }
    insert(marks, new);
}

static void catch_up(Marks *marks)
{
    EACH(each, marks->deferred) {
        for (size_t i = 0; i < (*each)->range_count; i++)
            put(marks, (Mark){(*each)->ranges[i], (*each)->time, *each});
        access_drop(*each);
    }
    marks->deferred.length = marks->deferred_ranges = 0;
}

void marks_add(Marks *marks, Access *access)
{
    PUSH(marks->deferred, hold(access));
    marks->deferred_ranges += access->range_count;
    if (marks->deferred.length > MOST_DEFERRED || marks->deferred_ranges > MOST_DEFERRED_RANGES)
        catch_up(marks);
}

void marks_erase(Marks *marks, Range range)
{
    catch_up(marks);
    for (Mark *mark; (mark = any(marks, range));)
        cut(marks, mark, range);
}

bool marks_next(Marks *marks, Range range, Mark *mark)
{
    catch_up(marks);
    range.start = MAX(range.start, mark->range.end);
    const Mark *first = any(marks, range);
    if (!first)
        return false;
    for (const Mark *earlier; (earlier = any(marks, (Range){range.start, first->range.start}));)
        first = earlier;
    *mark = *first;
    mark->range = (Range){MAX(first->range.start, range.start), MIN(first->range.end, range.end)};
    return true;
}

void marks_raise(Marks *marks, Range range, uint64_t time)
{
    for (Mark mark = {0}; marks_next(marks, range, &mark);)
        if (mark.time > time) {
            if (range.start < mark.range.start)
                put(marks, (Mark){{range.start, mark.range.start}, time, NULL});
            range.start = mark.range.end;
        }
    if (range.start < range.end)
        put(marks, (Mark){range, time, NULL});
}

void marks_clear(Marks *marks)
{
    EACH(each, marks->deferred)
        access_drop(*each);
    free(marks->deferred.items);
    tdestroy(marks->tree, mark_free);
    *marks = (Marks){0};
}
