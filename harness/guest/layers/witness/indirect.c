/* The size of an indirect dispatch is known only to the device. A copy of it is recorded into a slot of mapped memory,
 * and the slots are read whenever the program has waited for the device. */
#include "witness.h"

enum { SLOTS = 4096 };

struct Slots {
    Slots *next;
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint32_t (*groups)[3];
    Shader *shaders[SLOTS];
    uint8_t taken[SLOTS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void slots_free(Device *device, Slots *slots)
{
    device->next.DestroyBuffer(device->handle, slots->buffer, NULL);
    device->next.FreeMemory(device->handle, slots->memory, NULL);
    free(slots);
}

static Slots *slots_new(Device *device)
{
    const VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    Slots *slots = allocate(NULL, sizeof *slots);
    VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = SLOTS * sizeof *slots->groups,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    if (device->next.CreateBuffer(device->handle, &buffer, NULL, &slots->buffer) == VK_SUCCESS) {
        device->next.GetBufferMemoryRequirements(device->handle, slots->buffer, &needs);
        VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
        /* Vulkan promises every such buffer a coherent, mappable type. */
        while (!(needs.memoryTypeBits >> memory.memoryTypeIndex & 1) ||
               (device->own->memory.memoryTypes[memory.memoryTypeIndex].propertyFlags & mapped) != mapped)
            memory.memoryTypeIndex++;
        if (device->next.AllocateMemory(device->handle, &memory, NULL, &slots->memory) == VK_SUCCESS &&
            device->next.BindBufferMemory(device->handle, slots->buffer, slots->memory, 0) == VK_SUCCESS &&
            device->next.MapMemory(device->handle, slots->memory, 0, VK_WHOLE_SIZE, 0, (void **)&slots->groups) == VK_SUCCESS)
            return slots;
    }
    slots_free(device, slots);
    return NULL;
}

static Slots *take(Device *device, Shader *shader, int *index)
{
    for (Slots **slots = &device->own->slots; *slots || (*slots = slots_new(device)); slots = &(*slots)->next)
        for (*index = 0; *index < SLOTS; ++*index)
            if (!(*slots)->taken[*index]) {
                (*slots)->taken[*index] = 1;
                (*slots)->shaders[*index] = shader;
                (*slots)->groups[*index][0] = 0;
                return *slots;
            }
    return NULL;
}

uint32_t *indirect_record(Device *device, VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, Shader *shader)
{
    int index;
    pthread_mutex_lock(&lock);
    Slots *slots = take(device, shader, &index);
    pthread_mutex_unlock(&lock);
    if (!slots)
        return NULL;
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkMemoryBarrier before = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
    VkMemoryBarrier after = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                             VK_ACCESS_HOST_READ_BIT};
    VkBufferCopy copy = {offset, index * sizeof *slots->groups, sizeof *slots->groups};
    device->next.CmdPipelineBarrier(commands, all, transfer, 0, 1, &before, 0, NULL, 0, NULL);
    device->next.CmdCopyBuffer(commands, buffer, slots->buffer, 1, &copy);
    device->next.CmdPipelineBarrier(commands, transfer, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &after, 0, NULL, 0, NULL);
    return slots->groups[index];
}

static void collect(Device *device, Slots *slots, int index)
{
    volatile uint32_t *groups = slots->groups[index];
    if (slots->taken[index] && groups[0] && groups[1] && groups[2]) {
        groups[0] = 0;
        report_dispatches(device, slots->shaders[index], 1);
    }
}

void indirect_collect(Device *device)
{
    pthread_mutex_lock(&lock);
    for (Slots *slots = device->own->slots; slots; slots = slots->next)
        for (int index = 0; index < SLOTS; index++)
            collect(device, slots, index);
    pthread_mutex_unlock(&lock);
}

void indirect_release(Device *device, uint32_t *slot)
{
    pthread_mutex_lock(&lock);
    for (Slots *slots = device->own->slots; slots; slots = slots->next) {
        uintptr_t index = ((uintptr_t)slot - (uintptr_t)slots->groups) / sizeof *slots->groups;
        if (index < SLOTS) {
            collect(device, slots, index);
            slots->taken[index] = 0;
        }
    }
    pthread_mutex_unlock(&lock);
}

void indirect_destroy(Device *device)
{
    indirect_collect(device);
    while (device->own->slots) {
        Slots *slots = device->own->slots;
        device->own->slots = slots->next;
        slots_free(device, slots);
    }
}
