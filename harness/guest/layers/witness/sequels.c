/* A sequel is a command buffer of the witness's own, which copies the arguments of the draws in a suspended render
 * pass. It is submitted right after the command buffer that ends the pass, which Vulkan wants in the same batch. That
 * is done at the lower end, where no other layer sees it. */
#include "witness.h"

typedef LIST(VkCommandBuffer) Handles;

static VkResult record(Device *device, Commands *commands, VkCommandPool pool, VkCommandBuffer *out)
{
    const VkuDeviceDispatchTable *driver = &device->own->driver;
    VkCommandBufferAllocateInfo wanted = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                                          .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    VkResult failure = driver->AllocateCommandBuffers(device->handle, &wanted, out);
    failure = failure ?: device->adopt(device->handle, *out);
    failure = failure ?: driver->BeginCommandBuffer(*out, &begin);
    if (failure)
        return failure;
    work_read(device, commands, *out);
    return driver->EndCommandBuffer(*out);
}

void sequel_record(Device *device, Commands *commands)
{
    const uint32_t *family = table_get(VK_OBJECT_TYPE_COMMAND_POOL, device, ID(commands->pool));
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = *family};
    VkCommandPool pool;
    VkCommandBuffer sequel;
    if (device->own->driver.CreateCommandPool(device->handle, &info, NULL, &pool) != VK_SUCCESS)
        return;
    device->own->sequels++;
    commands->sequel_pool = pool;
    commands->sequel = record(device, commands, pool, &sequel) == VK_SUCCESS ? sequel : VK_NULL_HANDLE;
}

void sequel_free(Device *device, Commands *commands)
{
    if (!commands->sequel_pool)
        return;
    device->own->driver.DestroyCommandPool(device->handle, commands->sequel_pool, NULL);
    device->own->sequels--;
}

static bool has_sequels(VkQueue queue)
{
    const Device *device = device_of(queue);
    return device && device->own && device->own->sequels;
}

/* Returns how many of `waiting`, from its start, are to follow this command buffer. */
static size_t due_after(VkCommandBuffer handle, Handles *waiting)
{
    const Commands *commands = commands_of(handle);
    if (commands && commands->sequel)
        PUSH(*waiting, commands->sequel);
    size_t due = commands && commands->pass == ENDED ? waiting->length : 0;
    waiting->length -= due;
    return due;
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    if (!has_sequels(queue))
        return driver_of(queue)->QueueSubmit(queue, count, submits, fence);
    VkSubmitInfo *longer = duplicate(submits, count * sizeof *submits);
    for (uint32_t i = 0; i < count; i++) {
        /* That structure has a mask for each command buffer, so their number must stay. */
        bool masked = find_next(submits[i].pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
        Handles all = {0}, waiting = {0};
        for (uint32_t j = 0; j < submits[i].commandBufferCount; j++) {
            PUSH(all, submits[i].pCommandBuffers[j]);
            for (size_t k = 0, due = due_after(submits[i].pCommandBuffers[j], &waiting); !masked && k < due; k++)
                PUSH(all, waiting.items[k]);
        }
        free(waiting.items);
        longer[i].commandBufferCount = all.length;
        longer[i].pCommandBuffers = all.items;
    }
    VkResult result = driver_of(queue)->QueueSubmit(queue, count, longer, fence);
    for (uint32_t i = 0; i < count; i++)
        free((void *)longer[i].pCommandBuffers);
    free(longer);
    return result;
}
LOWER(QueueSubmit)

static VkResult submit2(PFN_vkQueueSubmit2 submit, VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits,
                        VkFence fence)
{
    if (!has_sequels(queue))
        return submit(queue, count, submits, fence);
    VkSubmitInfo2 *longer = duplicate(submits, count * sizeof *submits);
    for (uint32_t i = 0; i < count; i++) {
        LIST(VkCommandBufferSubmitInfo) all = {0};
        Handles waiting = {0};
        for (uint32_t j = 0; j < submits[i].commandBufferInfoCount; j++) {
            VkCommandBufferSubmitInfo info = submits[i].pCommandBufferInfos[j];
            PUSH(all, info);
            for (size_t k = 0, due = due_after(info.commandBuffer, &waiting); k < due; k++)
                PUSH(all, (VkCommandBufferSubmitInfo){info.sType, NULL, waiting.items[k], info.deviceMask});
        }
        free(waiting.items);
        longer[i].commandBufferInfoCount = all.length;
        longer[i].pCommandBufferInfos = all.items;
    }
    VkResult result = submit(queue, count, longer, fence);
    for (uint32_t i = 0; i < count; i++)
        free((void *)longer[i].pCommandBufferInfos);
    free(longer);
    return result;
}

#define SUBMIT2(call) \
    static VkResult call(VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence) \
    { \
        return submit2(driver_of(queue)->call, queue, count, submits, fence); \
    } \
    LOWER(call)
SUBMIT2(QueueSubmit2)
SUBMIT2(QueueSubmit2KHR)
