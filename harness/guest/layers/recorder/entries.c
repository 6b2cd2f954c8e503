/* What the journal gets at the two stops of a dispatch. */
#include "recorder.h"

void entry_problem(Device *device, const char *problem)
{
    Entry *entry = &device->own->entry;
    EACH(known, entry->problems)
        if (*known == problem)
            return;
    if (problem)
        PUSH(entry->problems, problem);
}

static bool save(Device *device, const Region *region, Blob blob)
{
    strcpy(blob, region->constant);
    if (!*blob)
        entry_problem(device,
                      region->view ? view_save(device, region->view, blob) : span_save(device, region->span, blob));
    return *blob;
}

bool entry_save(Device *device, Region region, Blob blob)
{
    if (save(device, &region, blob))
        PUSH(device->own->entry.regions, region);
    return *blob;
}

static void print_problems(Entry *entry)
{
    fputs("\"problems\":[", entry->text);
    EACH(problem, entry->problems)
        fprintf(entry->text, "%s\"%s\"", problem == entry->problems.items ? "" : ",", *problem);
    fputs("]", entry->text);
    entry->problems.length = 0;
}

static bool read_words(Device *device, VkBuffer buffer, VkDeviceSize offset, uint32_t *words, size_t count)
{
    Span span = buffer_span(device, buffer, offset, count * sizeof *words);
    const char *bytes = span.size == count * sizeof *words ? span_bytes(device, span) : NULL;
    return bytes && memcpy(words, bytes, span.size);
}

static bool is_skipped(Device *device, const VkConditionalRenderingBeginInfoEXT *condition)
{
    uint32_t value;
    bool inverted = condition->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;
    return read_words(device, condition->buffer, condition->offset, &value, 1) && (value != 0) == inverted;
}

static void print_command(Device *device, const Dispatch *dispatch)
{
    FILE *text = device->own->entry.text;
    const uint32_t *base = dispatch->base;
    uint32_t groups[3];
    memcpy(groups, dispatch->groups, sizeof groups);
    if (dispatch->indirect && !read_words(device, dispatch->indirect, dispatch->indirect_offset, groups, 3))
        entry_problem(device, "its group counts could not be read from their buffer");
    if (dispatch->state.inherits_condition)
        entry_problem(device, "conditional rendering in its primary command buffer may have skipped it");
    fprintf(text, "\"groups\":[%u,%u,%u],\"base\":[%u,%u,%u],\"indirect\":%s,\"push\":\"", groups[0], groups[1],
            groups[2], base[0], base[1], base[2], dispatch->indirect ? "true" : "false");
    print_hex(text, dispatch->state.push, dispatch->state.push_size);
    fputs("\",", text);
}

void entry_begin(Device *device, const Dispatch *dispatch)
{
    Entry *entry = &device->own->entry;
    const Program *program = dispatch->state.program;
    if (is_skipped(device, &dispatch->state.condition) || !journal_admits())
        return;
    if (!program) {
        journal_omit("a dispatch is not captured if its shader came without SPIR-V, or did not fit into the capture");
        return;
    }
    char *members;
    entry->text = text_open(&members);
    print_command(device, dispatch);
    fputs("\"descriptors\":[", entry->text);
    print_descriptors(device, &dispatch->state);
    fputs("],\"addressed\":[", entry->text);
    if (program->uses_addresses)
        print_addressed(device);
    fputs("],", entry->text);
    print_problems(entry);
    fputc(',', entry->text);
    fclose(entry->text);
    entry->number = journal_begin(program, members, "unfinished");
    free(members);
}

void entry_end(Device *device)
{
    Entry *entry = &device->own->entry;
    if (!entry->number)
        return;
    char *members;
    entry->text = text_open(&members);
    fputs("\"after\":[", entry->text);
    EACH(region, entry->regions) {
        Blob blob;
        save(device, region, blob);
        fprintf(entry->text, "%s\"%s\"", region == entry->regions.items ? "" : ",", blob);
    }
    fputs("],", entry->text);
    print_problems(entry);
    fclose(entry->text);
    journal_write("Ended", "\"number\":%" PRIu64 ",%s", entry->number, members);
    free(members);
    entry->number = entry->regions.length = 0;
}
