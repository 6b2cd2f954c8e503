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
} SiteKind;

typedef enum { STORAGE, UNIFORM, ADDRESS, SHARED, IMAGE } Space;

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
    uint32_t words, patch, key, site_count, variable_count, announcement_count;
    const uint32_t *code; /* `words` is 0 if the module stays as it is */
    const Site *sites;
    const Variable *variables;
    const Announcement *announcements;
    const char *texts;
    bool robust;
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

enum { LOCAL_BITS = 10, TAG_OF_DRAWS = 0xffff };
#define LOCAL(invocation) ((invocation) & ((1 << LOCAL_BITS) - 1))
#define GROUP(invocation) ((invocation) >> LOCAL_BITS)

static inline bool is_access(const Site *site) { return site->kind >= READ && site->kind <= ATOMIC; }
static inline bool is_write(const Site *site) { return site->kind == WRITE || site->kind == ATOMIC; }
