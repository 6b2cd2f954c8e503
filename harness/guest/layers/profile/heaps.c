/* The heaps and the types of memory that the program sees. Each stands for one of the layers below. */
#include "profile.h"

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    COHERENT = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
};

static VkDeviceSize at_most(VkDeviceSize size, VkDeviceSize most) { return most ? MIN(size, most) : size; }

static uint32_t add_heap(Heaps *heaps, const VkPhysicalDeviceMemoryProperties *below, uint32_t index, VkDeviceSize most,
                         VkMemoryHeapFlags flags)
{
    uint32_t count = heaps->shown.memoryHeapCount++;
    heaps->heap_below[count] = index;
    heaps->shown.memoryHeaps[count] = (VkMemoryHeap){at_most(below->memoryHeaps[index].size, most), flags};
    heaps->lowered[count] = most && most < below->memoryHeaps[index].size;
    return count;
}

static void add_type(Heaps *heaps, uint32_t index, VkMemoryPropertyFlags flags, uint32_t heap)
{
    if (heaps->shown.memoryTypeCount == VK_MAX_MEMORY_TYPES)
        return;
    heaps->type_below[heaps->shown.memoryTypeCount] = index;
    heaps->shown.memoryTypes[heaps->shown.memoryTypeCount++] = (VkMemoryType){flags, heap};
}

/* The type that stands in for the device's own memory; -1 on a real card, whose memory is apart already. */
static int unified_type(const VkPhysicalDeviceMemoryProperties *below)
{
    int found = -1;
    for (int i = below->memoryTypeCount - 1; i >= 0; i--) {
        VkMemoryPropertyFlags flags = below->memoryTypes[i].propertyFlags;
        if (!(flags & VISIBLE))
            return -1;
        if (flags & LOCAL && flags & COHERENT)
            found = i;
    }
    return found;
}

static Heaps arrange(const VkPhysicalDeviceMemoryProperties *below)
{
    Heaps heaps = {0};
    int own = rules()->separate ? unified_type(below) : -1;
    if (own < 0) {
        for (uint32_t i = 0; i < below->memoryHeapCount; i++) {
            VkMemoryHeapFlags flags = below->memoryHeaps[i].flags;
            bool local = flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;
            add_heap(&heaps, below, i, local ? rules()->device_heap : rules()->host_heap, flags);
        }
        for (uint32_t i = 0; i < below->memoryTypeCount; i++)
            add_type(&heaps, i, below->memoryTypes[i].propertyFlags, below->memoryTypes[i].heapIndex);
        return heaps;
    }
    /* Vulkan wants a type before each one that has more properties. */
    uint32_t heap = below->memoryTypes[own].heapIndex;
    add_type(&heaps, own, LOCAL, add_heap(&heaps, below, heap, rules()->device_heap, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT));
    uint32_t host = add_heap(&heaps, below, heap, rules()->host_heap, 0);
    for (uint32_t i = 0; i < below->memoryTypeCount; i++)
        add_type(&heaps, i, below->memoryTypes[i].propertyFlags & ~LOCAL, host);
    if (rules()->window)
        add_type(&heaps, own, LOCAL | VISIBLE | COHERENT,
                 add_heap(&heaps, below, heap, rules()->window, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT));
    return heaps;
}

Heaps heaps_of(VkPhysicalDevice physical)
{
    VkPhysicalDeviceMemoryProperties below;
    instance_of(physical)->next.GetPhysicalDeviceMemoryProperties(physical, &below);
    return arrange(&below);
}

static void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *out)
{
    *out = heaps_of(physical).shown;
}
HOOK(GetPhysicalDeviceMemoryProperties)

static void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2 *out)
{
    EITHER(instance_of(physical), GetPhysicalDeviceMemoryProperties2, KHR)(physical, out);
    Heaps heaps = arrange(&out->memoryProperties);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget =
        (void *)find_next(out->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    if (budget) {
        VkPhysicalDeviceMemoryBudgetPropertiesEXT below = *budget;
        for (uint32_t i = 0; i < heaps.shown.memoryHeapCount; i++) {
            uint32_t index = heaps.heap_below[i];
            budget->heapBudget[i] = MIN(below.heapBudget[index], heaps.shown.memoryHeaps[i].size);
            budget->heapUsage[i] = memory_used(physical, i);
        }
    }
    out->memoryProperties = heaps.shown;
}
HOOK(GetPhysicalDeviceMemoryProperties2)
HOOK_AS(GetPhysicalDeviceMemoryProperties2KHR, GetPhysicalDeviceMemoryProperties2)
