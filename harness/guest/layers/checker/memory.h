/* Memory objects whose pages the layer owns, and through which it watches the host. */
#pragma once

#include "bits.h"
#include "marks.h"

#include <unistd.h>

#define PAGE ((uint64_t)getpagesize())

/* The same pages at three addresses, so that each party's use of them can be told from the others'. */
typedef struct {
    uint64_t size; /* whole pages */
    char *device, *host, *own;
    uint64_t poisoned; /* so many bytes held POISON when it was new */
    uint64_t used;     /* beyond this, only pages that are still in a view have been touched */
} Backing;

typedef struct {
    Device *device;
    VkDeviceMemory handle;
    uint64_t size;
    Backing backing;
    bool coherent;
    /* guard.c */
    Marks unseen;     /* what the device wrote, and the host may not read yet */
    uint64_t *closed; /* for each page, 0 or the time of the write for which the host is kept out */
    Range hull;       /* of the closed pages */
    /* flush.c */
    bool mapped;      /* and not coherent */
    uint64_t *shadow; /* the contents when they were last accounted for */
    Bits unflushed;
} Memory;

/* backing.c */
bool backing_new(Backing *backing, uint64_t size, bool poison);
void backing_free(Backing *backing);
void fill_with_poison(void *start, uint64_t size);

/* touched.c: what was touched through the view since the last call, or all where the system does not tell. */
typedef LIST(Range) Ranges;
Ranges backing_touched(Backing *backing, char *view);

/* memory.c. This lock covers every Memory. It is taken after a device's, and never held while the device is awaited. */
extern pthread_mutex_t memory_lock;
typedef LIST(Memory *) Memories;
extern Memories memories;
Memory *memory_of(Device *device, VkDeviceMemory handle); /* NULL if the driver owns its pages */

/* memory_types.c */
bool is_incoherent(const Device *device, uint32_t type);
uint32_t drivers_type(const Device *device, uint32_t type);

/* guard.c: the first three take the lock. */
void guard_written(Device *device, Access *access);
void guard_waited(Device *device, VkDeviceMemory handle, uint64_t last_write);
void guard_forget(Device *device, Span span);
void guard_invalidated(Memory *memory, Range range);
void guard_free(Memory *memory);
typedef enum { NOT_OURS, GO_ON, STEP } Outcome;
Outcome guard_fault(const char *address, bool write, bool can_step);
void guard_stepped(void);
void guard_refill(void);

/* faults.c */
void faults_catch(void);
void faults_keep(void); /* takes the signal back, if the program has set a handler since */

/* flush.c: the first three take the lock. */
void flush_before_batch(Device *device);
void flush_after_batch(Device *device);
void flush_judge(Device *device, const Access *access);
void flush_mapping(Memory *memory, bool mapped, bool idle);
void flush_range(Memory *memory, Range range);
void flush_free(Memory *memory);
