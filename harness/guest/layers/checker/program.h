/* An instrumented module, as guest/instrument/sites.py packs it. That file says what each kind and field means. */
#pragma once

#include "../common/layer.h"

typedef enum {
    NONE,
    READ,
    WRITE,
    ATOMIC_READ,
    ATOMIC,
    BARRIER,
    SUBGROUP_BARRIER,
    FENCE,
    END,
    FINDING,
    UNCHECKED,
    SINK,
    ORIGIN,
    MEMORY_ORIGIN,
    MARKS,
    ROWS,
    START,
    FIXED_READS,
    OUTPUT,
} SiteKind;

typedef enum { STORAGE, UNIFORM, ADDRESS, SHARED, IMAGE, VERTICES } Space; /* no shader names the last */

/* The bits of VkShaderStageFlagBits. */
enum { VERTEX_SHADER, FRAGMENT_SHADER = 4, COMPUTE_SHADER, SHADERS = 8 };

typedef uint32_t Text; /* a place among the program's texts */
#define TEXT(program, text) ((program)->texts + (text))

typedef struct {
    uint32_t kind, variable, size, unit, base, stride, in_rows;
    Text check, text, name, where, fields;
} Site;

typedef struct {
    uint32_t space, set, binding, written;
} Variable;

typedef struct {
    Text event, fields;
} Announcement;

typedef struct {
    const Shader *shader; /* the module as the program gave it */
    char file[65];
    uint32_t words, patch, site_count, variable_count, announcement_count;
    const uint32_t *code; /* `words` is 0 if the module stays as it is */
    const Site *sites;
    const Variable *variables;
    const Announcement *announcements;
    const char *texts;
    int stage;
    bool robust;
    bool alike_in_order;  /* invocations that start at one pixel, or with one vertex, do not race */
    bool followed;        /* each invocation records its end */
    uint32_t granules[2]; /* of buffers and of shared memory: the logarithm of the smallest access */
    LIST(uint64_t) marks; /* of line coverage, in the present submission */
    uint64_t *reported;   /* for each site, the turn in which it last gave a finding */
} Program;

/* What a shader writes into the trace. */
typedef struct {
    uint32_t x, y, invocation;
    uint16_t site, tag;
} Record;

enum { LOCAL_BITS = 10, PIXEL_BITS = 14, NUMBERED = 1 << 28, STAGE_SHIFT = 29 };
#define LOCAL(invocation) ((invocation) & ((1 << LOCAL_BITS) - 1))
#define GROUP(invocation) ((invocation) >> LOCAL_BITS)
/* In a draw. The name of a task or a mesh invocation is as in a dispatch. Any other is a number if the invocation is
 * NUMBERED, and else its pixel or its vertex. */
#define SHADER(invocation) ((invocation) >> STAGE_SHIFT)
#define NAME(invocation) ((invocation) & (NUMBERED - 1))

static inline bool has_workgroups(const Program *program) { return program->stage >= COMPUTE_SHADER; }
static inline bool is_access(const Site *site) { return site->kind >= READ && site->kind <= ATOMIC; }
static inline bool is_write(const Site *site) { return site->kind == WRITE || site->kind == ATOMIC; }
