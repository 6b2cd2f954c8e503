/* Reads the records of one stage of a run, finds the memory that each access means, and hands it to the checks. */
#include "bits.h"
#include "images.h"

#include <search.h>

enum { WILD = 1u << 31, ALIGNMENT = 16 };

/* What one descriptor, or one buffer that is used by its address, has been through. */
typedef struct {
    uint64_t variable, element; /* for an address, `element` is that of the buffer */
    Span span;
    bool contested; /* the shader may write to this memory */
    Bits bytes[2];  /* read and written */
    Bits unwritten; /* read, though nothing had written them */
    Range *reaches; /* for each site */
} Target;

struct Reader {
    Device *device;
    const Run *run;
    Program *program;
    void *tree;
    LIST(Target *) targets;
    Target **latest;       /* for each variable */
    LIST(Record) doubtful; /* uses of unwritten device memory, which may turn out to be padding */
    LIST(Record) rows;     /* of cooperative matrices, until their accesses come */
    Fetched *fetched;
};

static bool overlap(Span a, Span b)
{
    return a.memory == b.memory && a.start < b.start + b.size && b.start < a.start + a.size;
}

static bool is_contested(const Reader *reader, Span span)
{
    for (uint32_t i = 0; i < reader->program->variable_count; i++) {
        const Variable *other = &reader->program->variables[i];
        if (!other->written || other->space == SHARED)
            continue;
        if ((other->space == IMAGE) != (span.start >= FIRST_TEXEL))
            continue;
        bool is_array = other->space != ADDRESS && descriptor_span(reader->run->sets, other, 1).size;
        Span first = other->space == ADDRESS ? (Span){0} : descriptor_span(reader->run->sets, other, 0);
        if (is_array || !first.size || overlap(span, first))
            return true;
    }
    return false;
}

static int compare(const void *a, const void *b) { return memcmp(a, b, offsetof(Target, span)); }

static Target *target_for(Reader *reader, uint32_t variable, uint64_t element, Span span)
{
    Target **found = tfind(&(Target){.variable = variable, .element = element}, &reader->tree, compare);
    if (found)
        return reader->latest[variable] = *found;
    Target *target = allocate(NULL, sizeof *target);
    *target = (Target){variable, element, span, .contested = is_contested(reader, span)};
    if (!tsearch(target, &reader->tree, compare))
        abort();
    PUSH(reader->targets, target);
    return reader->latest[variable] = target;
}

/* NULL for an address that lies in no buffer. `offset` starts at the target's span. */
static Target *locate(Reader *reader, const Site *site, const Record *record, uint64_t *offset)
{
    const Variable *variable = &reader->program->variables[site->variable];
    Target *latest = reader->latest[site->variable];
    uint32_t element = record->y & 0xffff;
    if (variable->space != ADDRESS) {
        *offset = record->y & WILD ? UINT32_MAX : record->x;
        if (latest && latest->element == element)
            return latest;
        return target_for(reader, site->variable, element, descriptor_span(reader->run->sets, variable, element));
    }
    uint64_t address = (uint64_t)element << 32 | record->x;
    if (!latest || address < latest->element || address - latest->element + site->size > latest->span.size) {
        const Buffer *buffer = buffer_at(reader->device, address);
        latest = buffer ? target_for(reader, site->variable, buffer->address, buffer->span) : NULL;
    }
    *offset = latest ? address - latest->element : 0;
    return latest;
}

static void report_outside(Reader *reader, const Site *site, const Record *record, const Target *target,
                           uint64_t offset)
{
    Device *device = reader->device;
    Program *program = reader->program;
    const char *verb = is_write(site) ? "writes" : "reads", *name = TEXT(program, site->name);
    bool judged_here = program->stage == COMPUTE_SHADER && !program->robust; /* a draw's shaders judge by themselves */
    if (!device->own->bounds || (!judged_here && program->variables[site->variable].space != ADDRESS))
        return;
    if (!target)
        report(device, program, site, "bounds", false, "%s %s %s at an address that lies in no buffer",
               WHO(record->invocation), verb, name);
    else if (site->stride)
        report(device, program, site, "bounds", false, "%s %s element %" PRId64 " of %s, which has %" PRIu64,
               WHO(record->invocation), verb,
               record->y & WILD ? (int32_t)record->x : (int64_t)(offset - site->base) / site->stride, name,
               target->span.size > site->base ? (target->span.size - site->base) / site->stride : 0);
    else
        report(device, program, site, "bounds", false, "%s %s %s at byte %" PRIu64 " of a buffer that has %" PRIu64,
               WHO(record->invocation), verb, name, offset, target->span.size);
}

static void add_reach(Reader *reader, Target *target, const Record *record, uint64_t start, uint64_t end)
{
    if (!target->reaches)
        target->reaches = allocate(NULL, reader->program->site_count * sizeof *target->reaches);
    Range *reach = &target->reaches[record->site];
    *reach = (Range){reach->end ? MIN(reach->start, start) : start, MAX(reach->end, end)};
}

static void judge_access(Reader *reader, const Site *site, const Record *record)
{
    Device *device = reader->device;
    const Variable *variable = &reader->program->variables[site->variable];
    if (variable->space == SHARED) {
        races_access(device, reader->program, record, variable->binding, record->x);
        return;
    }
    uint64_t start;
    Target *target = locate(reader, site, record, &start);
    if (variable->space == IMAGE && start + site->size > target->span.size)
        return;
    if (target && !target->span.size) /* a null descriptor, or one that is no buffer, such as an inline block */
        return;
    if (!target || start + site->size > target->span.size) {
        report_outside(reader, site, record, target, start);
        return;
    }
    uint64_t size = target->span.size, end = start + site->size;
    for (uint32_t lanes = site->unit ? (record->y & ~WILD) >> 16 : 0; lanes; lanes &= lanes - 1) {
        uint64_t lane = start + __builtin_ctz(lanes) * site->unit;
        bits_add(&target->unwritten, size, lane, lane + site->unit);
    }
    if (device->own->sync) {
        bits_add(&target->bytes[is_write(site)], size, start, end);
        if (site->kind == ATOMIC)
            bits_add(&target->bytes[0], size, start, end);
        add_reach(reader, target, record, start, end);
    }
    bool may_race = reader->program->stage == COMPUTE_SHADER || record->invocation & NUMBERED;
    if (device->own->races && target->contested && may_race)
        races_access(device, reader->program, record, ID(target->span.memory), target->span.start + start);
}

static void judge_rows(Reader *reader, const Site *site, const Record *access)
{
    EACH(each, reader->rows)
        if (each->invocation == access->invocation) {
            Record rows = *each, part = *access;
            *each = reader->rows.items[--reader->rows.length];
            for (uint32_t row = 0; row < rows.y >> 16; row++)
                for (uint32_t at = 0; at < (rows.y & 0xffff); at += site->size) {
                    uint64_t offset = (uint64_t)access->x + (uint64_t)row * rows.x + at;
                    part.x = offset;
                    if (reader->program->variables[site->variable].space == ADDRESS)
                        part.y = access->y + (offset >> 32);
                    judge_access(reader, site, &part);
                }
            return;
        }
}

/* Shaders that work on whole vectors also work on the gap between the end of the data and the next aligned address. */
static bool read_only_padding(const Reader *reader)
{
    bool some = false;
    EACH(target, reader->targets)
        for (Range run = {0}; bits_next(&(*target)->unwritten, &run); some = true)
            if (run.start % ALIGNMENT == 0 || run.end > run.start - run.start % ALIGNMENT + ALIGNMENT)
                return false;
    return some;
}

static void doubt(Reader *reader, const Record *record)
{
    EACH(each, reader->doubtful)
        if (each->x == record->x)
            return;
    PUSH(reader->doubtful, *record);
}

static Touch touch_of(const Reader *reader, const Target *target, bool write)
{
    const Program *program = reader->program;
    uint64_t base = target->span.start;
    Touch touch = {program, target->span.memory, program->variables[target->variable].space, write, {0}, {0}};
    for (Range run = {0}; bits_next(&target->bytes[write], &run);)
        PUSH(touch.ranges, (Range){base + run.start, base + run.end});
    for (uint32_t i = 0; i < program->site_count; i++) {
        const Site *site = &program->sites[i];
        if (target->reaches[i].end && (site->kind == ATOMIC || is_write(site) == write))
            PUSH(touch.reaches, (Reach){site, {base + target->reaches[i].start, base + target->reaches[i].end}});
    }
    return touch;
}

static void target_free(void *data)
{
    Target *target = data;
    free(target->bytes[0].words);
    free(target->bytes[1].words);
    free(target->unwritten.words);
    free(target->reaches);
    free(target);
}

static void judge_fixed_reads(Reader *reader, const Record *record)
{
    for (uint64_t bits = (uint64_t)record->y << 32 | record->x; bits; bits &= bits - 1) {
        uint16_t number = (record->site + 1 + __builtin_ctzll(bits)) % reader->program->site_count;
        const Site *site = &reader->program->sites[number];
        judge_access(reader, site, &(Record){site->base, 0, record->invocation, number, record->tag});
    }
}

static void start(Reader *reader, const Record *record)
{
    if (record->invocation & NUMBERED)
        *drawn_of(reader->device, record->invocation) = (Drawn){.x = record->x, .y = record->y};
    if (reader->program->stage == VERTEX_SHADER)
        fetch_vertex(&reader->fetched, reader->run, record->x, record->y);
}

Reader *reader_new(Device *device, const Run *run, Program *program)
{
    Reader reader = {device, run, program, .latest = allocate(NULL, program->variable_count * sizeof(Target *))};
    return duplicate(&reader, sizeof reader);
}

void reader_take(Reader *reader, const Record *record)
{
    Device *device = reader->device;
    Program *program = reader->program;
    const Site *site = &program->sites[record->site];
    Components stored = reader->run->stored & device->own->attached;
    if (is_access(site))
        (site->in_rows ? judge_rows : judge_access)(reader, site, record);
    else if (site->kind == ROWS) {
        if (record->y)
            PUSH(reader->rows, *record);
    } else if (site->kind == FIXED_READS)
        judge_fixed_reads(reader, record);
    else if (site->kind == START)
        start(reader, record);
    else if (site->kind == OUTPUT) {
        if (record->x & stored)
            report_output(device, program, record, record->x & stored);
    } else if (site->kind >= BARRIER && site->kind <= END)
        races_order(device, program, record);
    else if (site->kind == SINK && program->sites[(record->x & 0xffff) % program->site_count].kind == MEMORY_ORIGIN)
        doubt(reader, record);
    else
        report_record(device, program, record, false);
}

void reader_end(Reader *reader, Touches *touches)
{
    bool padding = reader->doubtful.length && read_only_padding(reader);
    EACH(record, reader->doubtful)
        report_record(reader->device, reader->program, record, padding);
    fetch_end(reader->fetched, reader->run, touches);
    for (int write = 0; write < 2; write++)
        EACH(target, reader->targets)
            if ((*target)->bytes[write].words)
                PUSH(*touches, touch_of(reader, *target, write));
    tdestroy(reader->tree, target_free);
    free(reader->targets.items);
    free(reader->latest);
    free(reader->doubtful.items);
    free(reader->rows.items);
    free(reader);
}
