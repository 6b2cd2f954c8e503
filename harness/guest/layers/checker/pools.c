/* Command pools, so that what is kept about a command buffer ends with it. The program synchronises a pool's use. */
#include "checker.h"

#include <search.h>

static int compare(const void *a, const void *b) { return (a > b) - (a < b); }

/* A pool's entry is the root of a tree of its command buffers. */
static void *members(Device *device, VkCommandPool pool)
{
    return table_get(VK_OBJECT_TYPE_COMMAND_POOL, device, ID(pool));
}

static VkResult AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.AllocateCommandBuffers(handle, info, out);
    void *tree = members(device, info->commandPool);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++)
        if (!tsearch(out[i], &tree, compare))
            abort();
    table_set(VK_OBJECT_TYPE_COMMAND_POOL, device, ID(info->commandPool), tree);
    return result;
}
HOOK(AllocateCommandBuffers)

static void FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count, const VkCommandBuffer *freed)
{
    Device *device = device_of(handle);
    void *tree = members(device, pool);
    for (uint32_t i = 0; i < count; i++)
        if (tdelete(freed[i], &tree, compare))
            commands_forget(freed[i]);
    table_set(VK_OBJECT_TYPE_COMMAND_POOL, device, ID(pool), tree);
    device->next.FreeCommandBuffers(handle, pool, count, freed);
}
HOOK(FreeCommandBuffers)

static void forget(void *member) { commands_forget(member); }

static void DestroyCommandPool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    tdestroy(table_set(VK_OBJECT_TYPE_COMMAND_POOL, device, ID(pool), NULL), forget);
    device->next.DestroyCommandPool(handle, pool, memory);
}
HOOK(DestroyCommandPool)
