/* The sets of modules that run together. */
#include "witness.h"

#include <search.h>

static int compare(const void *first, const void *second)
{
    const Program *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->stages, b->stages, a->length * sizeof *a->stages);
}

static int compare_stages(const void *first, const void *second)
{
    const Stage *a = first, *b = second;
    return a->stage == b->stage ? memcmp(a, b, sizeof *a) : a->stage < b->stage ? -1 : 1;
}

const Program *program_of(Device *device, const Stage *stages, size_t length)
{
    Program *fresh = allocate(NULL, sizeof *fresh + length * sizeof *stages);
    for (size_t i = 0; i < length; i++)
        fresh->stages[i] = stages[i];
    qsort(fresh->stages, length, sizeof *stages, compare_stages);
    for (size_t i = 0; i < length; i++) /* a ray tracing pipeline may use one module in many groups */
        if (!fresh->length || compare_stages(&fresh->stages[fresh->length - 1], &fresh->stages[i]))
            fresh->stages[fresh->length++] = fresh->stages[i];
    pthread_mutex_lock(&device->own->lock);
    Program **found = tsearch(fresh, &device->own->programs, compare);
    if (!found)
        abort();
    const Program *program = *found;
    pthread_mutex_unlock(&device->own->lock);
    if (program != fresh)
        free(fresh);
    return program;
}

void programs_free(Device *device) { tdestroy(device->own->programs, free); }

static const char *stage_name(VkFlags64 stage)
{
    /* In the order of the bits of VkShaderStageFlagBits. */
    static const char *const names[] = {"vertex",
                                        "tessellation control",
                                        "tessellation evaluation",
                                        "geometry",
                                        "fragment",
                                        "compute",
                                        "task",
                                        "mesh",
                                        "ray generation",
                                        "any hit",
                                        "closest hit",
                                        "miss",
                                        "intersection",
                                        "callable"};
    size_t bit = __builtin_ffsll(stage) - 1;
    return bit < COUNT(names) ? names[bit] : "other";
}

char *program_json(const Program *program)
{
    static const Shader unknown;
    char *json;
    size_t length;
    FILE *text = open_memstream(&json, &length);
    if (!text)
        abort();
    fputc('[', text);
    for (size_t i = 0; program && i < program->length; i++) {
        fputs(i ? ",{" : "{", text);
        print_shader(text, program->stages[i].shader ?: &unknown);
        fprintf(text, "\"stage\":\"%s\"}", stage_name(program->stages[i].stage));
    }
    fputc(']', text);
    fclose(text);
    return json;
}
