/* Memory, and a map from handles to what a layer knows of them. */
#include "layer.h"

#include <search.h>

typedef struct {
    uint64_t key[3];
    void *value;
} Entry;

static void *entries;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *a, const void *b) { return memcmp(a, b, sizeof((Entry *)0)->key); }

/* A layer that went on without memory would give false evidence. */
void *allocate(void *old, size_t size)
{
    void *memory = old ? realloc(old, MAX(size, 1)) : calloc(1, MAX(size, 1));
    if (!memory)
        abort();
    return memory;
}

void *duplicate(const void *data, size_t size) { return size ? memcpy(allocate(NULL, size), data, size) : NULL; }

void *table_get(VkObjectType kind, const void *owner, uint64_t handle)
{
    Entry wanted = {{kind, (uintptr_t)owner, handle}, NULL};
    pthread_mutex_lock(&lock);
    Entry **found = tfind(&wanted, &entries, compare);
    void *value = found ? (*found)->value : NULL;
    pthread_mutex_unlock(&lock);
    return value;
}

void *table_set(VkObjectType kind, const void *owner, uint64_t handle, void *value)
{
    Entry *fresh = duplicate(&(Entry){{kind, (uintptr_t)owner, handle}, NULL}, sizeof *fresh);
    pthread_mutex_lock(&lock);
    Entry **found = tsearch(fresh, &entries, compare);
    if (!found)
        abort();
    Entry *entry = *found;
    void *old = entry->value;
    if (entry != fresh)
        free(fresh);
    if (!(entry->value = value)) {
        tdelete(entry, &entries, compare);
        free(entry);
    }
    pthread_mutex_unlock(&lock);
    return old;
}

typedef struct {
    uint64_t key[2];
    LIST(uint64_t) handles;
} Gathering;

static void gather(const void *node, VISIT visit, void *data)
{
    Gathering *gathering = data;
    const Entry *entry = *(const Entry *const *)node;
    if ((visit == postorder || visit == leaf) && !memcmp(entry->key, gathering->key, sizeof gathering->key))
        PUSH(gathering->handles, entry->key[2]);
}

void table_drop(VkObjectType kind, const void *owner, void (*destroy)(void *))
{
    Gathering gathering = {{kind, (uintptr_t)owner}, {0}};
    pthread_mutex_lock(&lock);
    twalk_r(entries, gather, &gathering);
    pthread_mutex_unlock(&lock);
    EACH(handle, gathering.handles)
        destroy(table_set(kind, owner, *handle, NULL));
    free(gathering.handles.items);
}
