/* The life of command buffers. */
#include "witness.h"

Commands *commands_of(VkCommandBuffer handle) { return table_get(VK_OBJECT_TYPE_COMMAND_BUFFER, handle, 0); }

/* This and the next need the lock. */
static void reset(Device *device, Commands *commands)
{
    if (commands->readings.length)
        report_finished(device);
    EACH(reading, commands->readings) {
        stop_awaiting(device, *reading);
        reading_release(device, *reading);
    }
    sequel_free(device, commands);
    free(commands->readings.items);
    free(commands->work.items);
    free(commands->unread.items);
    *commands = (Commands){commands->handle, commands->pool, commands->secondary, .index = commands->index};
}

static void release(Device *device, Commands *commands)
{
    struct Own *own = device->own;
    reset(device, commands);
    Commands *last = own->commands.items[--own->commands.length];
    own->commands.items[last->index = commands->index] = last;
    free(table_set(VK_OBJECT_TYPE_COMMAND_BUFFER, commands->handle, 0, NULL));
}

void commands_free_all(Device *device)
{
    while (device->own->commands.length)
        release(device, device->own->commands.items[0]);
    free(device->own->commands.items);
    table_drop(VK_OBJECT_TYPE_COMMAND_POOL, device, free);
}

static VkResult AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out)
{
    Device *device = device_of(handle);
    struct Own *own = device->own;
    VkResult result = device->next.AllocateCommandBuffers(handle, info, out);
    pthread_mutex_lock(&own->lock);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        Commands *commands = allocate(NULL, sizeof *commands);
        bool secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
        *commands = (Commands){out[i], info->commandPool, secondary, .index = own->commands.length};
        PUSH(own->commands, commands);
        table_set(VK_OBJECT_TYPE_COMMAND_BUFFER, out[i], 0, commands);
    }
    pthread_mutex_unlock(&own->lock);
    return result;
}
HOOK(AllocateCommandBuffers)

static void FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count, const VkCommandBuffer *freed)
{
    Device *device = device_of(handle);
    pthread_mutex_lock(&device->own->lock);
    for (uint32_t i = 0; i < count; i++) {
        Commands *commands = commands_of(freed[i]);
        if (commands)
            release(device, commands);
    }
    pthread_mutex_unlock(&device->own->lock);
    device->next.FreeCommandBuffers(handle, pool, count, freed);
}
HOOK(FreeCommandBuffers)

/* All that is kept of a pool is its family of queues. */
static VkResult CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                  const VkAllocationCallbacks *memory, VkCommandPool *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateCommandPool(handle, info, memory, out);
    if (result == VK_SUCCESS)
        table_set(VK_OBJECT_TYPE_COMMAND_POOL, device, ID(*out), duplicate(&info->queueFamilyIndex, sizeof(uint32_t)));
    return result;
}
HOOK(CreateCommandPool)

static void DestroyCommandPool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    struct Own *own = device->own;
    pthread_mutex_lock(&own->lock);
    for (size_t i = own->commands.length; i--;)
        if (own->commands.items[i]->pool == pool)
            release(device, own->commands.items[i]);
    pthread_mutex_unlock(&own->lock);
    free(table_set(VK_OBJECT_TYPE_COMMAND_POOL, device, ID(pool), NULL));
    device->next.DestroyCommandPool(handle, pool, memory);
}
HOOK(DestroyCommandPool)

/* Every way to reset a command buffer leads here before it can be submitted again. */
static VkResult BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    Device *device = device_of(handle);
    Commands *commands = commands_of(handle);
    pthread_mutex_lock(&device->own->lock);
    reset(device, commands);
    pthread_mutex_unlock(&device->own->lock);
    commands->continues = commands->secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    return device->next.BeginCommandBuffer(handle, info);
}
HOOK(BeginCommandBuffer)
