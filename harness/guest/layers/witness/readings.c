/* Only the device knows the sizes of an indirect command, and whether conditional rendering discards a command. So it
 * is made to copy those words into mapped memory. */
#include "witness.h"

enum { WORD = sizeof(uint32_t), SMALLEST = 32, PAGE = 16384 };

/* Its first word becomes 1 when the others have been written. */
struct Reading {
    VkBuffer buffer;
    VkDeviceSize offset;
    volatile uint32_t *words;
    int rank; /* it has SMALLEST << rank bytes */
};

typedef struct Page {
    VkBuffer buffer;
    VkDeviceMemory memory;
    Reading readings[];
} Page;

static void page_free(Device *device, Page *page)
{
    device->own->driver.DestroyBuffer(device->handle, page->buffer, NULL);
    device->own->driver.FreeMemory(device->handle, page->memory, NULL);
    free(page);
}

static uint32_t *page_map(Device *device, Page *page, VkDeviceSize size)
{
    const VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkuDeviceDispatchTable *driver = &device->own->driver;
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                               .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer;
    if (driver->CreateBuffer(device->handle, &info, NULL, &buffer) != VK_SUCCESS)
        return NULL;
    page->buffer = buffer;
    VkMemoryRequirements needs;
    driver->GetBufferMemoryRequirements(device->handle, buffer, &needs);
    VkMemoryAllocateInfo wanted = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
    /* Vulkan promises every such buffer a coherent, mappable type. */
    while (!(needs.memoryTypeBits >> wanted.memoryTypeIndex & 1) ||
           (device->own->memory.memoryTypes[wanted.memoryTypeIndex].propertyFlags & mapped) != mapped)
        wanted.memoryTypeIndex++;
    VkDeviceMemory memory;
    if (driver->AllocateMemory(device->handle, &wanted, NULL, &memory) != VK_SUCCESS)
        return NULL;
    page->memory = memory;
    void *words;
    bool ready = driver->BindBufferMemory(device->handle, buffer, memory, 0) == VK_SUCCESS &&
                 driver->MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &words) == VK_SUCCESS;
    return ready ? words : NULL;
}

static bool add_page(Device *device, int rank)
{
    VkDeviceSize size = (VkDeviceSize)SMALLEST << rank;
    size_t count = MAX(PAGE / size, 1);
    Page *page = allocate(NULL, sizeof *page + count * sizeof *page->readings);
    uint32_t *words = page_map(device, page, count * size);
    if (!words) {
        page_free(device, page);
        return false;
    }
    PUSH(device->own->pages, page);
    for (size_t i = 0; i < count; i++) {
        page->readings[i] = (Reading){page->buffer, i * size, words + i * size / WORD, rank};
        reading_release(device, &page->readings[i]);
    }
    return true;
}

static Reading *take(Device *device, VkDeviceSize size)
{
    int rank = 0;
    while ((VkDeviceSize)SMALLEST << rank < size)
        rank++;
    if (rank >= READING_SIZES || (!device->own->spare[rank].length && !add_page(device, rank)))
        return NULL;
    return device->own->spare[rank].items[--device->own->spare[rank].length];
}

void reading_release(Device *device, Reading *reading) { PUSH(device->own->spare[reading->rank], reading); }

static void barrier(Device *device, VkCommandBuffer into, VkPipelineStageFlags from, VkAccessFlags written,
                    VkPipelineStageFlags to, VkAccessFlags used)
{
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, written, used};
    device->own->driver.CmdPipelineBarrier(into, from, to, 0, 1, &memory, 0, NULL, 0, NULL);
}

/* The barriers do not wait for shaders. They only tie the copies to the stages that read the arguments, so that the
 * program's own barriers to and from those stages cover the copies too. A render pass may have such a barrier at its
 * end, which comes before the copies; so after a draw, all that follows waits for them. */
Reading *reading_record(Device *device, VkCommandBuffer into, Works *works)
{
    const VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkAccessFlags write = VK_ACCESS_TRANSFER_WRITE_BIT;
    VkPipelineStageFlags users = 0, later = VK_PIPELINE_STAGE_HOST_BIT;
    LIST(Argument *) unread = {0};
    VkDeviceSize size = WORD;
    EACH(work, *works)
        for (Argument *argument = work->arguments; argument < work->arguments + ARGUMENTS; argument++)
            if (argument->buffer && !argument->reading) {
                PUSH(unread, argument);
                argument->at = size / WORD;
                size += argument->size;
                users |= argument == &work->arguments[CONDITION] ? VK_PIPELINE_STAGE_CONDITIONAL_RENDERING_BIT_EXT
                                                                 : VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
                later |= work->kind == DRAW ? VK_PIPELINE_STAGE_ALL_COMMANDS_BIT : 0;
            }
    Reading *reading = take(device, size);
    if (reading) {
        barrier(device, into, users, 0, transfer, VK_ACCESS_TRANSFER_READ_BIT | write);
        EACH(each, unread) {
            Argument *argument = *each;
            VkBufferCopy copy = {argument->offset, reading->offset + argument->at * WORD, argument->size};
            device->own->driver.CmdCopyBuffer(into, argument->buffer, reading->buffer, 1, &copy);
            argument->reading = reading;
        }
        barrier(device, into, transfer, write, transfer, write);
        device->own->driver.CmdFillBuffer(into, reading->buffer, reading->offset, WORD, 1);
        barrier(device, into, transfer, write, users | later, VK_ACCESS_HOST_READ_BIT);
    }
    free(unread.items);
    return reading;
}

const volatile uint32_t *reading_words(const Reading *reading)
{
    return __atomic_load_n(reading->words, __ATOMIC_ACQUIRE) ? reading->words : NULL;
}

void reading_clear(Reading *reading) { *reading->words = 0; }

void readings_free(Device *device)
{
    EACH(page, device->own->pages)
        page_free(device, *page);
    free(device->own->pages.items);
    for (int rank = 0; rank < READING_SIZES; rank++)
        free(device->own->spare[rank].items);
}
