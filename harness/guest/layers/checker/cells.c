/* A hash table of pages of cells. */
#include "cells.h"

static Page **bucket(const Cells *cells, uint64_t memory, uint64_t number)
{
    return &cells->buckets[(number + (memory * 0x9e3779b97f4a7c15 >> 32)) & (cells->bucket_count - 1)];
}

static void insert(Cells *cells, Page *page)
{
    Page **first = bucket(cells, page->memory, page->number);
    page->next = *first;
    *first = page;
}

static void grow(Cells *cells)
{
    Cells old = *cells;
    cells->bucket_count = MAX(64, 4 * old.bucket_count);
    cells->buckets = allocate(NULL, cells->bucket_count * sizeof *cells->buckets);
    for (size_t i = 0; i < old.bucket_count; i++)
        for (Page *page = old.buckets[i], *next; page; page = next) {
            next = page->next;
            insert(cells, page);
        }
    free(old.buckets);
}

Page *cells_page(Cells *cells, uint64_t memory, uint64_t number)
{
    if (cells->page_count >= cells->bucket_count)
        grow(cells);
    for (Page *page = *bucket(cells, memory, number); page; page = page->next)
        if (page->number == number && page->memory == memory)
            return page;
    Page *page = duplicate(&(Page){.memory = memory, .number = number}, sizeof *page);
    insert(cells, page);
    cells->page_count++;
    return page;
}

Access *cells_slot(Cells *cells, Page *page, Slot slot)
{
    if (!page->slots[slot]) {
        page->slots[slot] = allocate(NULL, PAGE_CELLS * sizeof(Access));
        cells->bytes += PAGE_CELLS * sizeof(Access);
    }
    return page->slots[slot];
}

void cells_clear(Cells *cells)
{
    for (size_t i = 0; i < cells->bucket_count; i++)
        for (Page *page = cells->buckets[i], *next; page; page = next) {
            next = page->next;
            for (int slot = 0; slot < SLOTS; slot++)
                free(page->slots[slot]);
            free(page);
        }
    free(cells->buckets);
    *cells = (Cells){0};
}
