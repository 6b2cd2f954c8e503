/* Accesses to a memory object, and maps from its bytes to the last of them. */
#pragma once

#include "queue.h"

typedef enum {
    COMPUTE_WRITE,
    GEOMETRY_WRITE,
    FRAGMENT_WRITE,
    DEPTH_WRITE,
    COLOUR_WRITE,
    TRANSFER_WRITE,
    WRITES,
    COMPUTE_READ = WRITES,
    GEOMETRY_READ,
    FRAGMENT_READ,
    COMPUTE_UNIFORM_READ,
    GEOMETRY_UNIFORM_READ,
    FRAGMENT_UNIFORM_READ,
    TRANSFER_READ,
    INDIRECT_READ,
    INDEX_READ,
    VERTEX_READ,
    KINDS,
} Kind;

/* For each kind, its stage and the access masks that take it in. */
extern const struct KindOfAccess {
    int stage;
    VkAccessFlags2 masks;
} KINDS_OF_ACCESS[KINDS];

static inline int stage_of(Kind kind) { return KINDS_OF_ACCESS[kind].stage; }

/* The bytes that one command read, or wrote, in one memory object. */
typedef struct {
    uint32_t holders;
    Kind kind;
    uint64_t time;
    const char *command;
    const Program *program; /* NULL outside a shader */
    VkDeviceMemory memory;
    size_t range_count, reach_count;
    const Range *ranges;
    const Reach *reaches;
} Access;

typedef struct {
    Range range;
    uint64_t time;
    Access *access; /* may be NULL */
} Mark;

/* Marks never overlap. All zeros is an empty map. */
typedef struct {
    void *tree;
    LIST(Access *) deferred; /* most are waited for before anything asks about them, and so never enter the tree */
    size_t deferred_ranges;
} Marks;

/* marks.c */
Access *access_new(const Access *model); /* a copy, with its lists */
void access_drop(Access *access);
const Site *access_site(const Access *access, uint64_t byte); /* NULL outside a shader */
bool access_is_atomic(const Access *access, uint64_t byte);

void marks_add(Marks *marks, Access *access);
void marks_raise(Marks *marks, Range range, uint64_t time); /* those with a later time stay */
void marks_erase(Marks *marks, Range range);
void marks_clear(Marks *marks);
/* Moves `mark` to the next one within `range`, cut to fit. It starts as all zeros. */
bool marks_next(Marks *marks, Range range, Mark *mark);

/* scopes.c */
typedef struct {
    VkDeviceMemory memory;
    Marks writes, reads[FOLLOWED];
    uint64_t latest[KINDS];                        /* the time of the last access of each kind, or 0 */
    Marks available[WRITES], shown[WRITES][KINDS]; /* as in `Order`, by buffer barriers */
} History;

/* Each number is a limit in time: it holds for the commands before it. Barriers only ever raise them, so a barrier
 * costs the same however many commands came before. */
struct Order {
    uint64_t time, waited;
    uint64_t ran[FOLLOWED]
                [STAGES];       /* the first stage of those has ended before the second of any later command starts */
    uint64_t available[WRITES]; /* their writes were in the source of a barrier */
    uint64_t shown[WRITES][KINDS]; /* a barrier behind them had the read in its destination */
    LIST(History *) histories;
};

History *history_of(Device *device, VkDeviceMemory memory);
void history_forget(Device *device, VkDeviceMemory memory);

/* order.c */
void order_access(Device *device, const Access *model); /* a command with just this access */
/* The two halves of that, for an access that lasts from one command to another. */
void order_begin(Device *device, const Access *model);
void order_finish(Device *device, const Access *model);

/* hazards.c: `byte` is one that is concerned. A NULL access stands for the host. */
void report_hazard(const Access *later, const char *verb, const Access *earlier, const char *past, uint64_t byte,
                   const char *lack);
void hazards_reset(void);
