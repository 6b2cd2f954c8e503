/* The pages behind memory objects. */
#include "memory.h"

#include <sys/mman.h>
#include <wchar.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum {
    MOST_POISON = 1 << 30, /* programs reserve far more than they use, and count on pages that cost nothing till then */
    MOST_SPARE = 1 << 27,
    MOST_SPARES = 64,
};

/* Getting new pages from the system costs far more than to fill the used part of freed ones again. */
static LIST(Backing) spares;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void fill_with_poison(void *start, uint64_t size)
{
    _Static_assert(sizeof(wchar_t) == sizeof(uint32_t), "wmemset fills words");
    wmemset(start, POISON, MIN(size, MOST_POISON) / sizeof(wchar_t));
}

/* Drivers read a little past the end of memory, so each view has one page more. */
static void unmap(const Backing *backing)
{
    char *views[] = {backing->device, backing->host, backing->own};
    for (size_t i = 0; i < COUNT(views); i++)
        if (views[i] != MAP_FAILED)
            munmap(views[i], backing->size + PAGE);
}

static bool map(Backing *backing)
{
    size_t size = backing->size + PAGE;
    backing->own = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (backing->own == MAP_FAILED)
        return false;
    backing->device = mremap(backing->own, 0, size, MREMAP_MAYMOVE);
    backing->host = mremap(backing->own, 0, size, MREMAP_MAYMOVE);
    if (backing->device == MAP_FAILED || backing->host == MAP_FAILED) {
        unmap(backing);
        return false;
    }
    madvise(backing->own, backing->poisoned, MADV_POPULATE_WRITE);
    return true;
}

static bool take_spare(Backing *backing)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    for (size_t i = spares.length; !found && i--;)
        if ((found = spares.items[i].size == backing->size)) {
            *backing = spares.items[i];
            memmove(&spares.items[i], &spares.items[i + 1], (--spares.length - i) * sizeof *backing);
        }
    pthread_mutex_unlock(&lock);
    return found;
}

bool backing_new(Backing *backing, uint64_t size, bool poison)
{
    *backing = (Backing){.size = (size + PAGE - 1) / PAGE * PAGE};
    backing->poisoned = poison ? MIN(backing->size, MOST_POISON) : 0;
    backing->used = backing->poisoned;
    if (!(poison && take_spare(backing)) && !map(backing))
        return false;
    fill_with_poison(backing->own, backing->used);
    backing->used = 0;
    return true;
}

void backing_free(Backing *backing)
{
    if (!backing->poisoned || backing->size > MOST_SPARE) {
        unmap(backing);
        return;
    }
    free(backing_touched(backing, backing->device).items);
    free(backing_touched(backing, backing->host).items);
    pthread_mutex_lock(&lock);
    PUSH(spares, *backing);
    uint64_t total = 0;
    EACH(spare, spares)
        total += spare->size;
    while (total > MOST_SPARE || spares.length > MOST_SPARES) {
        total -= spares.items->size;
        unmap(spares.items);
        memmove(spares.items, spares.items + 1, --spares.length * sizeof *backing);
    }
    pthread_mutex_unlock(&lock);
}
