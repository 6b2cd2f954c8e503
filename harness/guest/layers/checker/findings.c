/* Turns what the checks found into events. */
#include "checker.h"

#include <stdarg.h>

Drawn *drawn_of(Device *device, uint32_t invocation)
{
    while (device->own->drawn.length <= NAME(invocation))
        PUSH(device->own->drawn, (Drawn){0});
    return &device->own->drawn.items[NAME(invocation)];
}

const char *who(Device *device, const Program *program, uint32_t invocation, char text[64])
{
    bool fragment = program->stage == FRAGMENT_SHADER;
    Drawn at = {.x = NAME(invocation)};
    if (has_workgroups(program)) {
        invocation = program->stage == COMPUTE_SHADER ? invocation : NAME(invocation);
        snprintf(text, 64, "invocation %u of workgroup %u", LOCAL(invocation), GROUP(invocation));
        return text;
    }
    if (invocation & NUMBERED)
        at = *drawn_of(device, invocation);
    else if (fragment)
        at = (Drawn){.x = at.x % (1 << PIXEL_BITS), .y = at.x >> PIXEL_BITS};
    if (fragment)
        snprintf(text, 64, "a fragment at (%u, %u)", at.x, at.y);
    else if (program->stage == VERTEX_SHADER)
        snprintf(text, 64, invocation & NUMBERED ? "vertex %u of instance %u" : "vertex %u", at.x, at.y);
    else
        return "an invocation";
    return text;
}

/* A site gives one finding in each dispatch or draw, however many invocations have the fault. */
void report(Device *device, Program *program, const Site *site, const char *check, bool tentative, const char *format,
            ...)
{
    uint64_t *reported = &program->reported[site - program->sites], turn = device->own->turn + 1;
    if (*reported == turn)
        return;
    *reported = turn;
    char message[MOST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    send_event("Found", program->shader, "\"check\":\"%s\",\"message\":\"%s\",\"tentative\":%s,%s", check,
               JSON(message), tentative ? "true" : "false", TEXT(program, site->fields));
}

/* The text with the record's words in place of {x} and {y}. */
static const char *filled(const char *text, const Record *record, char out[MOST_TEXT])
{
    size_t length = 0;
    while (*text && length < MOST_TEXT - 16)
        if (!strncmp(text, "{x}", 3) || !strncmp(text, "{y}", 3)) {
            length += sprintf(out + length, "%d", (int32_t)(text[1] == 'x' ? record->x : record->y));
            text += 3;
        } else
            out[length++] = *text++;
    out[length] = 0;
    return out;
}

static void add_marks(Program *program, const Site *site, const Record *record)
{
    while (program->marks.length <= site->base / 64)
        PUSH(program->marks, 0);
    program->marks.items[site->base / 64] |= (uint64_t)record->y << 32 | record->x;
}

/* For the records that say all by themselves. */
void report_record(Device *device, Program *program, const Record *record, bool tentative)
{
    const Site *site = &program->sites[record->site];
    if (site->kind == MARKS) {
        add_marks(program, site, record);
        return;
    }
    const Site *blamed = site->kind == SINK ? &program->sites[(record->x & 0xffff) % program->site_count] : site;
    uint64_t *reported = &program->reported[blamed - program->sites];
    if (*reported == device->own->turn + 1)
        return;
    char text[MOST_TEXT];
    const char *subject = WHO(record->invocation);
    const char *check = TEXT(program, blamed->check);
    if (site->kind == SINK)
        report(device, program, blamed, check, tentative, "%s %s, and the value %s at %s", subject,
               TEXT(program, blamed->text), TEXT(program, site->text), TEXT(program, site->where));
    else if (site->kind == FINDING)
        report(device, program, site, check, tentative, "%s %s", subject,
               filled(TEXT(program, site->text), record, text));
    else if (site->kind == UNCHECKED) {
        *reported = device->own->turn + 1;
        say_unchecked(program->shader, check, filled(TEXT(program, site->text), record, text));
    }
}

/* `missing` are components of one attachment. */
void report_output(Device *device, Program *program, const Record *record, Components missing)
{
    const Site *site = &program->sites[record->site];
    int attachment = __builtin_ctz(missing) / 4;
    char letters[5] = "", *end = letters;
    for (int i = 0; i < 4; i++)
        if (missing >> 4 * attachment & 1 << i)
            *end++ = "rgba"[i];
    report(device, program, site, "uninitialized", false,
           "%s ends without having written the %s of %s, which colour attachment %d stores", WHO(record->invocation),
           letters, TEXT(program, site->name), attachment);
}

void note_submitted(Device *device, Program *program)
{
    EACH(each, device->own->submitted)
        if (*each == program)
            return;
    PUSH(device->own->submitted, program);
}

static void report_marks(Program *program)
{
    char *hits = allocate(NULL, 16 * program->marks.length + 1), *end = hits;
    while (program->marks.length)
        end += sprintf(end, "%016" PRIx64, program->marks.items[--program->marks.length]);
    send_event("Covered", program->shader, "\"table\":\"%s.json\",\"hits\":\"%s\"", program->file, hits);
    free(hits);
}

/* At the end of a submission. */
void report_submitted(Device *device)
{
    EACH(each, device->own->submitted) {
        Program *program = *each;
        for (uint32_t i = 0; i < program->announcement_count; i++)
            send_event(TEXT(program, program->announcements[i].event), program->shader, "%s",
                       TEXT(program, program->announcements[i].fields));
        if (program->marks.length)
            report_marks(program);
    }
    device->own->submitted.length = 0;
}
