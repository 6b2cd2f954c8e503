/* The trace: a ring of records that shaders write while this thread reads them. guest/instrument/runtime.py has the
 * other side. A shader cannot wait for room, so the stretch behind the reader is closed: a thread of the driver that
 * gets that far takes a fault, and waits in the signal's handler. */
#include "memory.h"

#include <sys/mman.h>
#include <time.h>

enum {
    RECORDS = 1 << 22,
    HEAD_BYTES = 1 << 16,
    STRETCH = 1 << 18,
    MOST_DEVICES = 256,
    LAG = 1 << 10, /* the reader stays this far behind, off the writers' cache lines */
    NAP_NANOSECONDS = 200000,
};

typedef struct {
    uint32_t count, padding[15], tag, more_padding[15];
    uint32_t started[16], seen[1 << 10]; /* for the shaders of one draw */
} Head;

#define BYTES (HEAD_BYTES + (size_t)RECORDS * sizeof(Record))
/* The address is a constant of each module. While it is the same in each run, the driver's cache of shaders works. */
#define FIRST_CHOICE ((uintptr_t)0x2a0000000000)

struct Trace {
    Head *head;
    Record *records;
    VkBuffer buffer; /* the head, so that a command can set the tag */
    VkDeviceMemory memory;
    VkFence done;
    bool finished;
    Record *closed;
    uint32_t read, readable;
};

static void *rings[MOST_DEVICES];

static bool exchange_ring(void *old, void *new)
{
    for (int i = 0; i < MOST_DEVICES; i++)
        if (__atomic_compare_exchange_n(&rings[i], &(void *){old}, new, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            return true;
    return false;
}

bool trace_fault(const void *address)
{
    for (int i = 0; i < MOST_DEVICES; i++) {
        uintptr_t ring = (uintptr_t)__atomic_load_n(&rings[i], __ATOMIC_ACQUIRE);
        if (ring && (uintptr_t)address - ring < RECORDS * sizeof(Record)) {
            nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
            return true;
        }
    }
    return false;
}

static void close_behind(Trace *trace)
{
    Record *behind = trace->records + (trace->read - STRETCH) % RECORDS;
    if (behind == trace->closed)
        return;
    mprotect(behind, STRETCH * sizeof(Record), PROT_READ);
    if (trace->closed)
        mprotect(trace->closed, STRETCH * sizeof(Record), PROT_READ | PROT_WRITE);
    trace->closed = behind;
}

/* Each device takes the first of a few places that is free, or else any. */
static void *reserve(void)
{
    const int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    for (uint64_t place = 0; place < 16; place++) {
        void *start = mmap((void *)(FIRST_CHOICE + (place << 32)), BYTES, access, flags | MAP_FIXED_NOREPLACE, -1, 0);
        if (start != MAP_FAILED)
            return start;
    }
    return mmap(NULL, BYTES, access, flags, -1, 0);
}

Trace *trace_new(Device *device)
{
    char *start = reserve();
    if (start == MAP_FAILED)
        return NULL;
    static uint64_t devices; /* programs outlive a device, so its turns must differ from those of the one before */
    device->own->turn = __atomic_fetch_add(&devices, 1, __ATOMIC_RELAXED) << 40;
    Trace *trace = allocate(NULL, sizeof *trace);
    trace->head = (Head *)start;
    trace->records = (Record *)(start + HEAD_BYTES);
    VkImportMemoryHostPointerInfoEXT import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL,
                                               VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT, start};
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &import, HEAD_BYTES, 0};
    VkExternalMemoryBufferCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL,
                                                 import.handleType};
    VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &external, .size = sizeof(Head),
                                 .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    close_behind(trace);
    if (exchange_ring(NULL, trace->records) &&
        device->next.AllocateMemory(device->handle, &memory, NULL, &trace->memory) == VK_SUCCESS &&
        device->next.CreateBuffer(device->handle, &buffer, NULL, &trace->buffer) == VK_SUCCESS &&
        device->next.BindBufferMemory(device->handle, trace->buffer, trace->memory, 0) == VK_SUCCESS)
        return trace;
    trace_free(device, trace);
    return NULL;
}

void trace_free(Device *device, Trace *trace)
{
    device->next.DestroyBuffer(device->handle, trace->buffer, NULL);
    device->next.FreeMemory(device->handle, trace->memory, NULL);
    exchange_ring(trace->records, NULL);
    munmap(trace->head, BYTES);
    free(trace);
}

uint64_t trace_address(const Trace *trace) { return (uintptr_t)trace->head; }

/* Records a command that gives the next dispatch or draw a tag of its own. Vulkan has no such command for the inside of
 * a render pass, but both drivers take these anywhere. */
uint16_t trace_tag(Device *device, VkCommandBuffer commands, bool draws)
{
    faults_catch();
    uint16_t tag = __atomic_fetch_add(&device->own->tags, 1, __ATOMIC_RELAXED) % UINT16_MAX + 1;
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkMemoryBarrier visible = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_SHADER_READ_BIT};
    device->next.CmdPipelineBarrier(commands, all, transfer, 0, 0, NULL, 0, NULL, 0, NULL);
    device->next.CmdFillBuffer(commands, device->own->trace->buffer, offsetof(Head, tag), sizeof(uint32_t),
                               (uint32_t)tag << 16);
    if (draws)
        device->next.CmdFillBuffer(commands, device->own->trace->buffer, offsetof(Head, started), VK_WHOLE_SIZE, 0);
    device->next.CmdPipelineBarrier(commands, transfer, all, 0, 1, &visible, 0, NULL, 0, NULL);
    return tag;
}

void trace_follow(Device *device, VkFence done)
{
    device->own->trace->done = done;
    device->own->trace->finished = false;
    faults_catch();
}

/* The oldest record, or NULL once the submission has run and none is left. */
static Record *oldest(Device *device, Trace *trace)
{
    for (;;) {
        Record *record = &trace->records[trace->read % RECORDS];
        if (trace->read != trace->readable && __atomic_load_n(&record->site, __ATOMIC_ACQUIRE))
            return record;
        uint32_t behind = __atomic_load_n(&trace->head->count, __ATOMIC_ACQUIRE) - trace->read;
        uint32_t safe = trace->finished ? behind : behind > LAG ? behind - LAG : 0;
        trace->readable = trace->read + safe;
        if (safe && __atomic_load_n(&record->site, __ATOMIC_ACQUIRE))
            continue;
        if (trace->finished)
            return NULL;
        VkResult result = device->next.WaitForFences(device->handle, 1, &trace->done, VK_TRUE, NAP_NANOSECONDS);
        trace->finished = result != VK_TIMEOUT;
    }
}

/* The next record of the dispatch or the draw with this tag. */
bool trace_next(Device *device, uint16_t tag, Record *out)
{
    Trace *trace = device->own->trace;
    Record *record = oldest(device, trace);
    if (!record || record->tag != tag)
        return false;
    *out = *record;
    record->site = 0;
    if (++trace->read % STRETCH == 0)
        close_behind(trace);
    return true;
}

/* Waits for the end of the submission. `idle` says that no later one may be writing. */
void trace_end(Device *device, bool idle)
{
    Trace *trace = device->own->trace;
    Record ignored;
    bool strays = false;
    /* A record that comes before the end of this submission is its own, and its writer may be waiting for room. */
    for (Record *stray; (stray = oldest(device, trace)); strays = true) {
        if (!idle && device->next.GetFenceStatus(device->handle, trace->done) != VK_NOT_READY)
            break;
        trace_next(device, stray->tag, &ignored);
    }
    if (strays)
        say_unchecked(NULL, NULL, "a shader ran through a command that the checks do not follow");
    if (idle) { /* small submissions then use the same few pages again and again */
        trace->read = trace->readable = trace->head->count = 0;
        close_behind(trace);
    }
}
