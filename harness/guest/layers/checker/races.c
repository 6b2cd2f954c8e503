/* The check `races`. Two accesses are in order if one invocation made both, if a barrier of their workgroup or their
 * subgroup lies between, or if the later one follows an atomic that saw a release made after the earlier.
 *
 * Vertices and fragments have no workgroups. Each stage of a draw is judged by itself, since one may hand data on to
 * the next. */
#include "cells.h"

#define MOST_BYTES ((size_t)4 << 30)

typedef struct {
    uint32_t epoch;
    uint32_t subgroup, subgroup_time; /* of its latest subgroup barrier */
    Clock clock;
    bool ended;
} Invocation;

typedef struct {
    uint16_t site, first; /* and the first invocation that reached it */
    uint32_t path;        /* stands for the calls that led to it */
    uint32_t time;        /* at which the last one reached it */
    uint32_t acquired;    /* the most that any of them had */
} Barrier;

typedef struct {
    uint32_t id, ended;
    Program *program;
    Cells shared;
    LIST(Barrier) barriers;
    Invocation invocations[1 << LOCAL_BITS];
} Group;

struct Races {
    Cells buffers;
    LIST(Group *) groups; /* those that are running */
    uint32_t time;
    bool full;
};

static Races *races_of(Device *device)
{
    return device->own->races_state ?: (device->own->races_state = allocate(NULL, sizeof(Races)));
}

static Group *group_of(Races *races, Program *program, uint32_t invocation)
{
    EACH(group, races->groups)
        if ((*group)->id == GROUP(invocation))
            return *group;
    Group *group = allocate(NULL, sizeof *group);
    group->id = GROUP(invocation);
    group->program = program;
    PUSH(races->groups, group);
    return group;
}

static void group_free(Races *races, Group *group)
{
    EACH(each, races->groups)
        if (*each == group)
            *each = races->groups.items[--races->groups.length];
    cells_clear(&group->shared);
    free(group->barriers.items);
    free(group);
}

static Barrier barrier_behind(const Group *group, const Invocation *invocation)
{
    return invocation->epoch ? group->barriers.items[invocation->epoch - 1] : (Barrier){0};
}

static uint32_t acquired_by(const Group *group, const Invocation *invocation)
{
    return MAX(invocation->clock.acquired, barrier_behind(group, invocation).acquired);
}

static bool drawn_in_order(Device *device, const Program *program, const Access *earlier, const Access *later)
{
    Drawn a = *drawn_of(device, earlier->invocation), b = *drawn_of(device, later->invocation);
    return b.clock.acquired > earlier->time || (program->alike_in_order && a.x == b.x && a.y == b.y);
}

static bool in_order(Device *device, const Program *program, const Group *group, const Access *earlier,
                     const Access *later)
{
    if (earlier->invocation == later->invocation)
        return true;
    if (!has_workgroups(program))
        return drawn_in_order(device, program, earlier, later);
    if (!group)
        return false;
    const Invocation *a = &group->invocations[LOCAL(earlier->invocation)],
                     *b = &group->invocations[LOCAL(later->invocation)];
    if (acquired_by(group, b) > earlier->time)
        return true;
    if (GROUP(earlier->invocation) != group->id)
        return false;
    return earlier->epoch != later->epoch ||
           (a->subgroup == b->subgroup && a->subgroup_time > earlier->time && b->subgroup_time > earlier->time);
}

static const char *verb(const Site *site)
{
    return site->kind == READ     ? "reads"
           : site->kind == WRITE  ? "writes"
           : site->kind == ATOMIC ? "atomically changes"
                                  : "atomically reads";
}

/* The finding stands at the read if there is one, which is where a wrong value turns up, and else at the later line. */
static void report_race(Device *device, Program *program, const Access *earlier, const Access *later)
{
    const Site *a = &program->sites[earlier->site], *b = &program->sites[later->site];
    bool at_earlier = is_write(a) == is_write(b) ? a > b : is_write(b);
    const Access *here = at_earlier ? earlier : later, *there = at_earlier ? later : earlier;
    const Site *site = at_earlier ? a : b, *other = at_earlier ? b : a;
    if (program->reported[here->site] == device->own->turn + 1)
        return;
    bool apart = GROUP(here->invocation) != GROUP(there->invocation);
    report(device, program, site, "races", false, "%s %s %s, and %s %s the same bytes at %s, %s", WHO(here->invocation),
           verb(site), TEXT(program, site->name), WHO(there->invocation), verb(other), TEXT(program, other->where),
           !has_workgroups(program) ? "in the same draw and with nothing to order them"
           : apart                  ? "with nothing to order the two workgroups"
                                    : "with no barrier between");
}

/* Of the reads before this one, the one that is kept is that which a later write is the likelier to race with. */
static void keep_read(Cells *cells, Page *page, size_t cell, Access read)
{
    Access *last = &cells_slot(cells, page, LAST_READ)[cell];
    if (last->site && (last->invocation != read.invocation || last->bytes & ~read.bytes)) {
        Access *other = &cells_slot(cells, page, OTHER_READ)[cell];
        bool foreign = other->site && GROUP(other->invocation) != GROUP(read.invocation);
        bool current = other->site && other->epoch == last->epoch && other->invocation != read.invocation;
        if (!foreign && (!current || GROUP(last->invocation) != GROUP(read.invocation)))
            *other = *last;
    }
    *last = read;
}

/* The time of a cell's latest release is kept in a page of its own. */
static void synchronise(Cells *cells, Clock *clock, uint32_t barrier_time, const Site *site, uint64_t memory,
                        uint64_t offset)
{
    Page *page = cells_page(cells, ~memory, offset / 4 / PAGE_CELLS);
    bool releases = clock->fence_time && site->kind == ATOMIC;
    if (!releases && !page->slots[LAST_ATOMIC])
        return;
    Access *release = &cells_slot(cells, page, LAST_ATOMIC)[offset / 4 % PAGE_CELLS];
    clock->acquired = MAX(clock->acquired, release->time);
    if (releases)
        release->time = MAX(MAX(clock->fence_time, clock->acquired), barrier_time);
}

/* `memory` tells memory objects apart, or the shared variables of a workgroup. */
void races_access(Device *device, Program *program, const Record *record, uint64_t memory, uint64_t offset)
{
    Races *races = races_of(device);
    const Site *site = &program->sites[record->site];
    bool shared = program->variables[site->variable].space == SHARED, atomic = site->kind >= ATOMIC_READ;
    Group *group = program->followed ? group_of(races, program, record->invocation) : NULL;
    Cells *cells = shared ? &group->shared : &races->buffers;
    if (races->buffers.bytes > MOST_BYTES) {
        if (!races->full)
            say_unchecked(program->shader, "races", "following what one dispatch or draw wrote takes more than 4 GiB");
        races->full = true;
        return;
    }
    uint32_t epoch = group ? group->invocations[LOCAL(record->invocation)].epoch : 0,
             granule = program->granules[shared];
    Access access = {record->invocation, ++races->time, epoch, record->site, 0};
    memory ^= (uint64_t)program->stage << 60;
    if (atomic && group) {
        Invocation *invocation = &group->invocations[LOCAL(record->invocation)];
        synchronise(cells, &invocation->clock, barrier_behind(group, invocation).time, site, memory, offset);
    } else if (atomic && !has_workgroups(program))
        synchronise(cells, &drawn_of(device, record->invocation)->clock, 0, site, memory, offset);
    for (uint64_t end = offset + site->size, count; offset < end; offset += count) {
        uint32_t within = offset & ((1 << granule) - 1);
        count = MIN(end - offset, (1u << granule) - within);
        access.bytes = ((1u << count) - 1) << within;
        size_t cell = (offset >> granule) % PAGE_CELLS;
        Page *page = cells_page(cells, memory, (offset >> granule) / PAGE_CELLS);
        for (Slot slot = 0; slot < (is_write(site) ? SLOTS : LAST_READ); slot++) {
            const Access *earlier = page->slots[slot] ? &page->slots[slot][cell] : NULL;
            if (earlier && earlier->bytes & access.bytes && !in_order(device, program, group, earlier, &access) &&
                !(atomic && program->sites[earlier->site].kind >= ATOMIC_READ))
                report_race(device, program, earlier, &access);
        }
        if (is_write(site))
            cells_slot(cells, page, atomic ? LAST_ATOMIC : LAST_WRITE)[cell] = access;
        else
            keep_read(cells, page, cell, access);
    }
}

static void report_barrier(Device *device, Program *program, const Group *group, Barrier barrier, uint32_t absent)
{
    report(device, program, &program->sites[barrier.site], "races", false,
           "%s waits at a barrier that invocation %u does not reach", WHO(group->id << LOCAL_BITS | barrier.first),
           absent);
}

static void reach_barrier(Device *device, Program *program, Group *group, const Record *record, uint32_t time)
{
    Invocation *invocation = &group->invocations[LOCAL(record->invocation)];
    Barrier own = {record->site, LOCAL(record->invocation), record->x, time, acquired_by(group, invocation)};
    if (invocation->epoch == group->barriers.length)
        PUSH(group->barriers, own);
    Barrier *others = &group->barriers.items[invocation->epoch++];
    others->time = time;
    others->acquired = MAX(others->acquired, own.acquired);
    if (others->site != own.site || others->path != own.path) {
        bool skipped_own = own.site < others->site; /* the earlier in the code is that which one of them has skipped */
        report_barrier(device, program, group, skipped_own ? own : *others, skipped_own ? others->first : own.first);
    }
}

static void group_end(Device *device, Program *program, Group *group)
{
    for (uint32_t i = 0; i < COUNT(group->invocations); i++)
        if (group->invocations[i].ended && group->invocations[i].epoch < group->barriers.length) {
            report_barrier(device, program, group, group->barriers.items[group->invocations[i].epoch], i);
            break;
        }
    group_free(races_of(device), group);
}

void races_order(Device *device, Program *program, const Record *record)
{
    Races *races = races_of(device);
    if (!has_workgroups(program)) { /* it records only fences */
        drawn_of(device, record->invocation)->clock.fence_time = ++races->time;
        return;
    }
    Group *group = group_of(races, program, record->invocation);
    Invocation *invocation = &group->invocations[LOCAL(record->invocation)];
    SiteKind kind = program->sites[record->site].kind;
    uint32_t time = ++races->time;
    if (kind == BARRIER || kind == FENCE) {
        if (record->y)
            invocation->clock.fence_time = time;
        if (kind == BARRIER)
            reach_barrier(device, program, group, record, time);
    } else if (kind == SUBGROUP_BARRIER) {
        invocation->subgroup = record->x;
        invocation->subgroup_time = time;
    } else {
        invocation->ended = true;
        if (++group->ended == record->x)
            group_end(device, program, group);
    }
}

/* A driver may abandon the invocations that wait at a barrier when the others have ended. */
void races_end(Device *device)
{
    Races *races = races_of(device);
    while (races->groups.length)
        group_end(device, races->groups.items[0]->program, races->groups.items[0]);
    cells_clear(&races->buffers);
    device->own->drawn.length = races->time = races->full = 0;
}

void races_free(Races *races)
{
    if (races)
        free(races->groups.items);
    free(races);
}
