/* Asks the system which pages have been touched through a view. */
#include "memory.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

enum {
    SMALL = 1 << 16, /* it is quicker to go through so many bytes than to ask */
    AT_ONCE = 1 << 9,
    IN_USE = 62, /* an entry of the page map has a bit from here on if the page is present, or swapped out */
};

static void add(Ranges *ranges, Range range)
{
    if (ranges->length && ranges->items[ranges->length - 1].end == range.start)
        ranges->items[ranges->length - 1].end = range.end;
    else
        PUSH(*ranges, range);
}

/* Each of these two returns how far it came. This one, of Linux 6.7, takes no time for the parts that are unused. */
static uint64_t scan(int file, uintptr_t view, uint64_t size, Ranges *ranges)
{
#ifdef PAGEMAP_SCAN
    struct page_region found[AT_ONCE];
    struct pm_scan_arg query = {.size = sizeof query,
                                .start = view,
                                .end = view + size,
                                .vec = (uintptr_t)found,
                                .vec_len = AT_ONCE,
                                .category_anyof_mask = PAGE_IS_PRESENT | PAGE_IS_SWAPPED,
                                .return_mask = PAGE_IS_PRESENT};
    for (int count; query.start < query.end && (count = ioctl(file, PAGEMAP_SCAN, &query)) >= 0;
         query.start = query.walk_end)
        for (int i = 0; i < count; i++)
            add(ranges, (Range){found[i].start - view, found[i].end - view});
    return query.start - view;
#else
    return (void)file, (void)view, (void)size, (void)ranges, 0;
#endif
}

static uint64_t read_entries(int file, uintptr_t view, uint64_t from, uint64_t size, Ranges *ranges)
{
    uint64_t entries[AT_ONCE], page = PAGE;
    for (size_t count; (count = MIN((size - from) / page, AT_ONCE));) {
        size_t bytes = count * sizeof *entries;
        if (pread(file, entries, bytes, (view + from) / page * sizeof *entries) != (ssize_t)bytes)
            break;
        for (size_t i = 0; i < count; i++, from += page)
            if (entries[i] >> IN_USE)
                add(ranges, (Range){from, from + page});
    }
    return from;
}

Ranges backing_touched(Backing *backing, char *view)
{
    Ranges ranges = {0};
    uint64_t known = 0;
    int file = backing->size > SMALL ? open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
    if (file >= 0) {
        known = scan(file, (uintptr_t)view, backing->size, &ranges);
        known = read_entries(file, (uintptr_t)view, known, backing->size, &ranges);
        close(file);
    }
    EACH(range, ranges)
        madvise(view + range->start, range->end - range->start, MADV_DONTNEED);
    if (known < backing->size)
        add(&ranges, (Range){known, backing->size});
    if (ranges.length)
        backing->used = MAX(backing->used, ranges.items[ranges.length - 1].end);
    return ranges;
}
