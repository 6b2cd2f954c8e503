/* Pipeline barriers in their two forms. */
#include "images.h"
#include "queue.h"

static Barriers *barriers_new(VkCommandBuffer handle, size_t room)
{
    Commands *commands = commands_of(handle);
    Barriers *barriers = allocate(NULL, sizeof *barriers + room * sizeof(Barrier));
    PUSH(commands->owned, barriers);
    return barriers;
}

const Barriers *barriers_of(VkCommandBuffer handle, VkPipelineStageFlags from, VkPipelineStageFlags to,
                            uint32_t global_count, const VkMemoryBarrier *globals, uint32_t buffer_count,
                            const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                            const VkImageMemoryBarrier *images)
{
    Barriers *all = barriers_new(handle, 1 + global_count + buffer_count + image_count);
    all->items[all->count++] = (Barrier){.from = from, .to = to};
    for (const VkMemoryBarrier *each = globals; global_count--; each++)
        all->items[all->count++] = (Barrier){from, to, each->srcAccessMask, each->dstAccessMask, .global = true};
    for (const VkBufferMemoryBarrier *each = buffers; buffer_count--; each++)
        all->items[all->count++] =
            (Barrier){from, to, each->srcAccessMask, each->dstAccessMask,
                      .span = buffer_span(device_of(handle), each->buffer, each->offset, each->size)};
    for (const VkImageMemoryBarrier *each = images; image_count--; each++)
        all->items[all->count++] = (Barrier){from, to, each->srcAccessMask, each->dstAccessMask,
                                             .span = image_whole(device_of(handle), each->image)};
    return all;
}

const Barriers *barriers_of2(VkCommandBuffer handle, const VkDependencyInfo *info)
{
    Device *device = device_of(handle);
    Barriers *all =
        barriers_new(handle, info->memoryBarrierCount + info->bufferMemoryBarrierCount + info->imageMemoryBarrierCount);
    for (uint32_t i = 0; i < info->memoryBarrierCount; i++)
        all->items[all->count++] = (Barrier){MASKS(&info->pMemoryBarriers[i]), .global = true};
    for (uint32_t i = 0; i < info->bufferMemoryBarrierCount; i++) {
        const VkBufferMemoryBarrier2 *each = &info->pBufferMemoryBarriers[i];
        Span span = buffer_span(device, each->buffer, each->offset, each->size);
        all->items[all->count++] = (Barrier){MASKS(each), .span = span};
    }
    for (uint32_t i = 0; i < info->imageMemoryBarrierCount; i++)
        all->items[all->count++] = (Barrier){MASKS(&info->pImageMemoryBarriers[i]),
                                             .span = image_whole(device, info->pImageMemoryBarriers[i].image)};
    return all;
}

/* The barriers of one command form no chain with each other. */
static void play_barriers(Device *device, const void *data)
{
    const Barriers *barriers = *(const Barriers *const *)data;
    Scope *scopes = allocate(NULL, barriers->count * sizeof *scopes);
    for (size_t i = 0; i < barriers->count; i++)
        scopes[i] = scope_now(device, barriers->items[i].from);
    for (size_t i = 0; i < barriers->count; i++)
        scope_depend(device, &scopes[i], &barriers->items[i]);
    free(scopes);
}

static void add(VkCommandBuffer handle, const Barriers *barriers)
{
    commands_add(handle, play_barriers, &barriers, sizeof barriers);
}

void add_barrier(VkCommandBuffer handle, Barrier barrier)
{
    Barriers *barriers = barriers_new(handle, 1);
    barriers->items[barriers->count++] = barrier;
    add(handle, barriers);
}

static void CmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags from, VkPipelineStageFlags to,
                               VkDependencyFlags flags, uint32_t global_count, const VkMemoryBarrier *globals,
                               uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                               const VkImageMemoryBarrier *images)
{
    Device *device = device_of(handle);
    if (device->own->sync)
        add(handle, barriers_of(handle, from, to, global_count, globals, buffer_count, buffers, image_count, images));
    device->next.CmdPipelineBarrier(handle, from, to, flags, global_count, globals, buffer_count, buffers, image_count,
                                    images);
}
HOOK(CmdPipelineBarrier)

static void CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *info)
{
    Device *device = device_of(handle);
    if (device->own->sync)
        add(handle, barriers_of2(handle, info));
    EITHER(device, CmdPipelineBarrier2, KHR)(handle, info);
}
HOOK(CmdPipelineBarrier2)
HOOK_AS(CmdPipelineBarrier2KHR, CmdPipelineBarrier2)
