/* Memory objects. */
#include "checker.h"

static VkResult AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *memory,
                               VkDeviceMemory *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.AllocateMemory(handle, info, memory, out);
    uint32_t *words;
    if (result == VK_SUCCESS && device->own->uninitialized &&
        device->next.MapMemory(handle, *out, 0, VK_WHOLE_SIZE, 0, (void **)&words) == VK_SUCCESS) {
        for (size_t i = 0; i < info->allocationSize / 4; i++)
            words[i] = POISON;
        device->next.UnmapMemory(handle, *out);
    }
    return result;
}
HOOK(AllocateMemory)
