#define _GNU_SOURCE
#include "witness.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t key[3];
    void *value;
} Entry;

static void *entries;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *a, const void *b) { return memcmp(a, b, sizeof((Entry *)0)->key); }

/* A witness that went on without memory would give false evidence. */
void *allocate(void *old, size_t size)
{
    void *memory = old ? realloc(old, size) : calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

void *table_get(Kind kind, const void *owner, uint64_t handle)
{
    Entry wanted = {{kind, (uintptr_t)owner, handle}, NULL};
    pthread_mutex_lock(&lock);
    Entry **found = tfind(&wanted, &entries, compare);
    void *value = found ? (*found)->value : NULL;
    pthread_mutex_unlock(&lock);
    return value;
}

/* A handle that the driver hands out again replaces its entry, so destruction needs no hook. */
void table_set(Kind kind, const void *owner, uint64_t handle, void *value)
{
    Entry *entry = allocate(NULL, sizeof *entry);
    *entry = (Entry){{kind, (uintptr_t)owner, handle}, NULL};
    pthread_mutex_lock(&lock);
    Entry **found = tsearch(entry, &entries, compare);
    if (!found)
        abort();
    if (*found != entry)
        free(entry);
    (*found)->value = value;
    pthread_mutex_unlock(&lock);
}
