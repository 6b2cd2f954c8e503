/* Memory objects. The layer allocates their pages itself, and the driver imports them. */
#include "memory.h"

pthread_mutex_t memory_lock = PTHREAD_MUTEX_INITIALIZER;
Memories memories;

Memory *memory_of(Device *device, VkDeviceMemory handle)
{
    return table_get(VK_OBJECT_TYPE_DEVICE_MEMORY, device, ID(handle));
}

static bool is_imported(const VkMemoryAllocateInfo *info)
{
    const VkImportMemoryFdInfoKHR *file = find_next(info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
    const VkImportMemoryHostPointerInfoEXT *pointer =
        find_next(info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    return (file && file->handleType) || (pointer && pointer->handleType);
}

/* lavapipe can export only its own memory, and bind only that to sparse resources. */
static bool can_back(const Device *device, const VkMemoryAllocateInfo *info)
{
    const VkExportMemoryAllocateInfo *export = find_next(info->pNext, VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO);
    return !device->own->sparse && !(export && export->handleTypes) && info->allocationSize &&
           info->allocationSize <= UINT32_MAX - PAGE &&
           !find_next(info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR) &&
           !find_next(info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
}

static bool allocate_backed(Device *device, VkMemoryAllocateInfo info, bool coherent,
                            const VkAllocationCallbacks *callbacks, VkDeviceMemory *out)
{
    Memory memory = {.device = device, .size = info.allocationSize, .coherent = coherent};
    if (!backing_new(&memory.backing, memory.size, device->own->uninitialized))
        return false;
    VkImportMemoryHostPointerInfoEXT import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, info.pNext,
                                               VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT,
                                               memory.backing.device};
    info.pNext = &import;
    info.allocationSize = memory.backing.size;
    if (device->next.AllocateMemory(device->handle, &info, callbacks, out) != VK_SUCCESS) {
        backing_free(&memory.backing);
        return false;
    }
    memory.handle = *out;
    Memory *kept = duplicate(&memory, sizeof memory);
    table_set(VK_OBJECT_TYPE_DEVICE_MEMORY, device, ID(*out), kept);
    pthread_mutex_lock(&memory_lock);
    PUSH(memories, kept);
    pthread_mutex_unlock(&memory_lock);
    return true;
}

static VkResult AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *given,
                               const VkAllocationCallbacks *callbacks, VkDeviceMemory *out)
{
    Device *device = device_of(handle);
    VkMemoryAllocateInfo info = *given;
    info.memoryTypeIndex = drivers_type(device, given->memoryTypeIndex);
    if ((device->own->sync || device->own->uninitialized) && can_back(device, &info) &&
        allocate_backed(device, info, !is_incoherent(device, given->memoryTypeIndex), callbacks, out))
        return VK_SUCCESS;
    VkResult result = device->next.AllocateMemory(handle, &info, callbacks, out);
    void *start;
    if (result == VK_SUCCESS && device->own->uninitialized && !is_imported(&info) &&
        device->next.MapMemory(handle, *out, 0, VK_WHOLE_SIZE, 0, &start) == VK_SUCCESS) {
        fill_with_poison(start, info.allocationSize);
        device->next.UnmapMemory(handle, *out);
    }
    return result;
}
HOOK(AllocateMemory)

/* With the lock held. */
static void memory_free(size_t index)
{
    Memory *memory = memories.items[index];
    memories.items[index] = memories.items[--memories.length];
    guard_free(memory);
    flush_free(memory);
    backing_free(&memory->backing);
    free(memory);
}

static void FreeMemory(VkDevice handle, VkDeviceMemory freed, const VkAllocationCallbacks *callbacks)
{
    Device *device = device_of(handle);
    if (device->own->sync && queue_enter(device)) {
        history_forget(device, freed);
        queue_leave(device);
    }
    Memory *memory = table_set(VK_OBJECT_TYPE_DEVICE_MEMORY, device, ID(freed), NULL);
    device->next.FreeMemory(handle, freed, callbacks);
    pthread_mutex_lock(&memory_lock);
    for (size_t i = memories.length; memory && i--;)
        if (memories.items[i] == memory) {
            memory_free(i);
            break;
        }
    pthread_mutex_unlock(&memory_lock);
}
HOOK(FreeMemory)

void memory_free_all(Device *device)
{
    pthread_mutex_lock(&memory_lock);
    for (size_t i = memories.length; i--;)
        if (memories.items[i]->device == device) {
            table_set(VK_OBJECT_TYPE_DEVICE_MEMORY, device, ID(memories.items[i]->handle), NULL);
            memory_free(i);
        }
    pthread_mutex_unlock(&memory_lock);
}

/* Returns the program's view, or NULL if the pages are the driver's. */
static char *set_mapped(Device *device, VkDeviceMemory handle, bool mapped)
{
    Memory *memory = memory_of(device, handle);
    if (memory && !memory->coherent && queue_enter(device)) {
        pthread_mutex_lock(&memory_lock);
        flush_mapping(memory, mapped, queue_is_idle(device));
        pthread_mutex_unlock(&memory_lock);
        queue_leave(device);
    }
    faults_keep();
    return memory ? memory->backing.host : NULL;
}

static VkResult MapMemory(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                          VkMemoryMapFlags flags, void **out)
{
    Device *device = device_of(handle);
    char *start = set_mapped(device, memory, true);
    if (!start)
        return device->next.MapMemory(handle, memory, offset, size, flags, out);
    *out = start + offset;
    return VK_SUCCESS;
}
HOOK(MapMemory)

static VkResult MapMemory2(VkDevice handle, const VkMemoryMapInfo *info, void **out)
{
    Device *device = device_of(handle);
    if (!memory_of(device, info->memory))
        return EITHER(device, MapMemory2, KHR)(handle, info, out);
    return MapMemory(handle, info->memory, info->offset, info->size, info->flags, out);
}
HOOK(MapMemory2)
HOOK_AS(MapMemory2KHR, MapMemory2)

static void UnmapMemory(VkDevice handle, VkDeviceMemory memory)
{
    Device *device = device_of(handle);
    if (!set_mapped(device, memory, false))
        device->next.UnmapMemory(handle, memory);
}
HOOK(UnmapMemory)

static VkResult UnmapMemory2(VkDevice handle, const VkMemoryUnmapInfo *info)
{
    Device *device = device_of(handle);
    return set_mapped(device, info->memory, false) ? VK_SUCCESS : EITHER(device, UnmapMemory2, KHR)(handle, info);
}
HOOK(UnmapMemory2)
HOOK_AS(UnmapMemory2KHR, UnmapMemory2)

static void for_ranges(Device *device, uint32_t count, const VkMappedMemoryRange *ranges, void act(Memory *, Range))
{
    pthread_mutex_lock(&memory_lock);
    for (const VkMappedMemoryRange *each = ranges; count--; each++) {
        Memory *memory = memory_of(device, each->memory);
        if (memory && !memory->coherent && each->offset < memory->size)
            act(memory, (Range){each->offset, each->offset + MIN(each->size, memory->size - each->offset)});
    }
    pthread_mutex_unlock(&memory_lock);
    faults_keep();
}

static VkResult FlushMappedMemoryRanges(VkDevice handle, uint32_t count, const VkMappedMemoryRange *ranges)
{
    for_ranges(device_of(handle), count, ranges, flush_range);
    return device_of(handle)->next.FlushMappedMemoryRanges(handle, count, ranges);
}
HOOK(FlushMappedMemoryRanges)

static VkResult InvalidateMappedMemoryRanges(VkDevice handle, uint32_t count, const VkMappedMemoryRange *ranges)
{
    for_ranges(device_of(handle), count, ranges, guard_invalidated);
    return device_of(handle)->next.InvalidateMappedMemoryRanges(handle, count, ranges);
}
HOOK(InvalidateMappedMemoryRanges)
