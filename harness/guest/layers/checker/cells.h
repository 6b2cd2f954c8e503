/* What the check `races` remembers of memory: for each granule, the latest accesses of each kind. */
#pragma once

#include "checker.h"

typedef struct {
    uint32_t invocation;
    uint32_t time;  /* the number of its record in the dispatch */
    uint32_t epoch; /* how many barriers its invocation had passed */
    uint16_t site;  /* 0 for none */
    uint16_t bytes; /* a bit for each of the granule's that it touched */
} Access;

typedef enum { LAST_WRITE, LAST_ATOMIC, LAST_READ, OTHER_READ, SLOTS } Slot;
enum { PAGE_CELLS = 256 };

/* Each slot's array is made when it is first needed, so memory that is only written takes a quarter. */
typedef struct Page {
    struct Page *next;
    uint64_t memory, number;
    Access *slots[SLOTS];
} Page;

/* All zeros is an empty one. */
typedef struct {
    Page **buckets;
    size_t bucket_count, page_count, bytes;
} Cells;

Page *cells_page(Cells *cells, uint64_t memory, uint64_t number);
Access *cells_slot(Cells *cells, Page *page, Slot slot);
void cells_clear(Cells *cells);
