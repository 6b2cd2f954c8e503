/* Only the device knows the size of an indirect dispatch, and whether conditional rendering discards one. So it is made
 * to copy those words into mapped memory, right before it uses them. */
#include "witness.h"

enum { PER_PAGE = 1024, WORDS = 3 };

/* What a word holds until the device has copied it: too many groups for a dispatch, and no likely predicate. */
#define UNWRITTEN 0xdeadd15bu

struct Reading {
    VkBuffer buffer;
    VkDeviceSize offset;
    volatile uint32_t *words;
    int count;
    bool inverted;
};

typedef struct Page {
    VkBuffer buffer;
    VkDeviceMemory memory;
    Reading readings[PER_PAGE];
} Page;

static void page_free(Device *device, Page *page)
{
    device->own->driver.DestroyBuffer(device->handle, page->buffer, NULL);
    device->own->driver.FreeMemory(device->handle, page->memory, NULL);
    free(page);
}

static uint32_t *page_map(Device *device, Page *page)
{
    const VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkuDeviceDispatchTable *driver = &device->own->driver;
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = PER_PAGE * WORDS * sizeof(uint32_t),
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

static bool add_page(Device *device)
{
    Page *page = allocate(NULL, sizeof *page);
    uint32_t *words = page_map(device, page);
    if (!words) {
        page_free(device, page);
        return false;
    }
    PUSH(device->own->pages, page);
    for (int i = 0; i < PER_PAGE; i++) {
        page->readings[i] = (Reading){page->buffer, i * WORDS * sizeof *words, .words = words + i * WORDS};
        PUSH(device->own->spare, &page->readings[i]);
    }
    return true;
}

/* The barriers do not wait for shaders. They only tie the copy to the stage that reads the argument, so that the
 * program's own barriers to and from that stage cover the copy too. */
Reading *reading_record(Device *device, VkCommandBuffer commands, Argument argument)
{
    struct Own *own = device->own;
    if (!own->spare.length && !add_page(device))
        return NULL;
    Reading *reading = own->spare.items[--own->spare.length];
    reading->count = argument.holds == GROUPS ? WORDS : 1;
    reading->inverted = argument.holds == INVERTED_CONDITION;
    VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT, host = VK_PIPELINE_STAGE_HOST_BIT;
    VkPipelineStageFlags user = argument.holds == GROUPS ? VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT
                                                         : VK_PIPELINE_STAGE_CONDITIONAL_RENDERING_BIT_EXT;
    VkMemoryBarrier before = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, 0,
                              VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
    VkMemoryBarrier after = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                             VK_ACCESS_HOST_READ_BIT};
    VkBufferCopy copy = {argument.offset, reading->offset, reading->count * sizeof *reading->words};
    own->driver.CmdPipelineBarrier(commands, user, transfer, 0, 1, &before, 0, NULL, 0, NULL);
    own->driver.CmdCopyBuffer(commands, argument.buffer, reading->buffer, 1, &copy);
    own->driver.CmdPipelineBarrier(commands, transfer, user | host, 0, 1, &after, 0, NULL, 0, NULL);
    return reading;
}

Verdict reading_verdict(const Reading *reading)
{
    bool zero = false;
    for (int i = 0; reading && i < reading->count; i++) {
        uint32_t word = reading->words[i];
        if (word == UNWRITTEN)
            return NOT_YET;
        zero |= !word;
    }
    return !reading || zero == reading->inverted ? RUNS : SKIPS;
}

void reading_clear(Reading *reading)
{
    for (int i = 0; reading && i < reading->count; i++)
        reading->words[i] = UNWRITTEN;
}

void readings_free(Device *device)
{
    EACH(page, device->own->pages)
        page_free(device, *page);
    free(device->own->pages.items);
    free(device->own->spare.items);
}
