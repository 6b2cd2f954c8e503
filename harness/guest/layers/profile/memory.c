/* Allocations, and what buffers and images ask of them. */
#include "profile.h"

typedef struct {
    Device *device;
    VkDeviceMemory handle;
    uint32_t heap;
    VkDeviceSize size;
} Allocation;

static LIST(Allocation) allocations;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

VkDeviceSize memory_used(VkPhysicalDevice physical, uint32_t heap)
{
    VkDeviceSize used = 0;
    pthread_mutex_lock(&lock);
    EACH(each, allocations)
        if (each->device->physical == physical && each->heap == heap)
            used += each->size;
    pthread_mutex_unlock(&lock);
    return used;
}

/* A null handle stands for all of the device's. */
static void forget(Device *device, VkDeviceMemory handle)
{
    pthread_mutex_lock(&lock);
    for (size_t i = allocations.length; i--;)
        if (allocations.items[i].device == device && (!handle || allocations.items[i].handle == handle))
            allocations.items[i] = allocations.items[--allocations.length];
    pthread_mutex_unlock(&lock);
}

void memory_forget(Device *device) { forget(device, VK_NULL_HANDLE); }

static VkResult AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *memory,
                               VkDeviceMemory *out)
{
    Device *device = device_of(handle);
    const Heaps *heaps = &device->own->heaps;
    if (info->memoryTypeIndex >= heaps->shown.memoryTypeCount)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    uint32_t heap = heaps->shown.memoryTypes[info->memoryTypeIndex].heapIndex;
    VkDeviceSize size = heaps->shown.memoryHeaps[heap].size, used = memory_used(device->physical, heap);
    /* A software driver hands out more than its heap's size, and that is not the profile's to refuse. */
    if (heaps->lowered[heap] && info->allocationSize > size - MIN(used, size)) {
        if (info->allocationSize <= size) /* else the validation layer has said it */
            report_refusal("memoryHeaps",
                           "vkAllocateMemory: %" PRIu64 " more bytes do not fit into heap %u, whose size is %" PRIu64
                           ", with %" PRIu64 " in use",
                           info->allocationSize, heap, size, used);
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    VkMemoryAllocateInfo below = *info;
    below.memoryTypeIndex = heaps->type_below[info->memoryTypeIndex];
    VkResult result = device->next.AllocateMemory(handle, &below, memory, out);
    if (result == VK_SUCCESS) {
        pthread_mutex_lock(&lock);
        PUSH(allocations, (Allocation){device, *out, heap, info->allocationSize});
        pthread_mutex_unlock(&lock);
    }
    return result;
}
HOOK(AllocateMemory)

static void FreeMemory(VkDevice handle, VkDeviceMemory freed, const VkAllocationCallbacks *memory)
{
    if (freed)
        forget(device_of(handle), freed);
    device_of(handle)->next.FreeMemory(handle, freed, memory);
}
HOOK(FreeMemory)

static uint32_t shown_types(VkDevice handle, uint32_t below, VkMemoryPropertyFlags needed)
{
    const Heaps *heaps = &device_of(handle)->own->heaps;
    uint32_t bits = 0;
    for (uint32_t i = 0; i < heaps->shown.memoryTypeCount; i++)
        if (below >> heaps->type_below[i] & 1 && (heaps->shown.memoryTypes[i].propertyFlags & needed) == needed)
            bits |= 1u << i;
    return bits;
}

static void for_image(VkDevice handle, VkMemoryRequirements *needs)
{
    needs->memoryTypeBits = shown_types(handle, needs->memoryTypeBits, 0);
}

static void for_buffer(VkDevice handle, VkMemoryRequirements *needs)
{
    for_image(handle, needs);
    needs->alignment = MAX(needs->alignment, device_of(handle)->own->buffer_alignment);
}

static void GetBufferMemoryRequirements(VkDevice handle, VkBuffer buffer, VkMemoryRequirements *out)
{
    device_of(handle)->next.GetBufferMemoryRequirements(handle, buffer, out);
    for_buffer(handle, out);
}
HOOK(GetBufferMemoryRequirements)

static void GetImageMemoryRequirements(VkDevice handle, VkImage image, VkMemoryRequirements *out)
{
    device_of(handle)->next.GetImageMemoryRequirements(handle, image, out);
    for_image(handle, out);
}
HOOK(GetImageMemoryRequirements)

#define REQUIREMENTS(call, Info, change) \
    static void call(VkDevice handle, const Info *info, VkMemoryRequirements2 *out) \
    { \
        EITHER(device_of(handle), call, KHR)(handle, info, out); \
        change(handle, &out->memoryRequirements); \
    } \
    HOOK(call) \
    HOOK_AS(call##KHR, call)

REQUIREMENTS(GetBufferMemoryRequirements2, VkBufferMemoryRequirementsInfo2, for_buffer)
REQUIREMENTS(GetImageMemoryRequirements2, VkImageMemoryRequirementsInfo2, for_image)
REQUIREMENTS(GetDeviceBufferMemoryRequirements, VkDeviceBufferMemoryRequirements, for_buffer)
REQUIREMENTS(GetDeviceImageMemoryRequirements, VkDeviceImageMemoryRequirements, for_image)

static VkResult GetMemoryHostPointerPropertiesEXT(VkDevice handle, VkExternalMemoryHandleTypeFlagBits kind,
                                                  const void *pointer, VkMemoryHostPointerPropertiesEXT *out)
{
    VkResult result = device_of(handle)->next.GetMemoryHostPointerPropertiesEXT(handle, kind, pointer, out);
    if (result == VK_SUCCESS)
        out->memoryTypeBits = shown_types(handle, out->memoryTypeBits, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
    return result;
}
HOOK(GetMemoryHostPointerPropertiesEXT)

static VkResult GetMemoryFdPropertiesKHR(VkDevice handle, VkExternalMemoryHandleTypeFlagBits kind, int file,
                                         VkMemoryFdPropertiesKHR *out)
{
    VkResult result = device_of(handle)->next.GetMemoryFdPropertiesKHR(handle, kind, file, out);
    if (result == VK_SUCCESS)
        out->memoryTypeBits = shown_types(handle, out->memoryTypeBits, 0);
    return result;
}
HOOK(GetMemoryFdPropertiesKHR)

#ifdef VK_EXT_device_generated_commands
static void GetGeneratedCommandsMemoryRequirementsEXT(VkDevice handle,
                                                      const VkGeneratedCommandsMemoryRequirementsInfoEXT *info,
                                                      VkMemoryRequirements2 *out)
{
    device_of(handle)->next.GetGeneratedCommandsMemoryRequirementsEXT(handle, info, out);
    for_buffer(handle, &out->memoryRequirements);
}
HOOK(GetGeneratedCommandsMemoryRequirementsEXT)
#endif
