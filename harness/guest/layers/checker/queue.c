/* Submissions. Each batch goes to the driver by itself, and is played while it runs. One that waits for something which
 * the program has yet to signal stays pending, with all behind it, until a later call finds that it can run. */
#include "memory.h"

typedef struct Batch {
    struct Batch *next;
    LIST(Signal) waits, signals;
    LIST(VkCommandBuffer) commands;
    VkFence fence, done; /* the program's, and the layer's */
    size_t buffer, gate; /* the first gate that the device is not known to pass */
} Batch;

struct Queue {
    Batch *first, *last;
    uint16_t last_tag; /* of the pending batches */
    LIST(VkFence) spare;
};

/* Some command buffers of a batch. The first part has the batch's waits, and the last its signals. */
typedef struct {
    uint32_t first, count;
    bool is_first, is_last;
} Part;

/* Gives a part to the driver, and describes it in `batch`. */
typedef VkResult Pass(Device *device, VkQueue queue, const void *info, Part part, VkFence fence, Batch *batch);

Queue *queue_new(void) { return allocate(NULL, sizeof(Queue)); }

bool queue_is_idle(const Device *device) { return !device->own->queue->first; }

static void batch_free(Device *device, Batch *batch)
{
    if (batch->done)
        PUSH(device->own->queue->spare, batch->done);
    free(batch->waits.items);
    free(batch->signals.items);
    free(batch->commands.items);
    free(batch);
}

static bool can_run(Device *device, Batch *batch)
{
    EACH(wait, batch->waits)
        if (!semaphore_is_reached(device, wait))
            return false;
    for (; batch->buffer < batch->commands.length; batch->buffer++, batch->gate = 0)
        for (Commands *each = commands_of(batch->commands.items[batch->buffer]); batch->gate < each->gates.length;
             batch->gate++)
            if (!event_pass(device, &each->gates.items[batch->gate]))
                return false;
    return true;
}

static void play(Device *device, const Batch *batch)
{
    trace_follow(device, batch->done);
    device->own->turn++;
    if (device->own->sync) {
        hazards_reset();
        guard_refill();
    }
    EACH(wait, batch->waits)
        semaphore_wait(device, wait);
    EACH(commands, batch->commands)
        commands_play(device, *commands);
    trace_end(device, !batch->next);
    if (device->own->sync && !batch->next)
        flush_after_batch(device);
    EACH(signal, batch->signals)
        semaphore_signal(device, signal);
    fence_signal(device, batch->fence);
    report_submitted(device);
}

static void queue_settle(Device *device)
{
    Queue *queue = device->own->queue;
    for (Batch *batch; (batch = queue->first) && can_run(device, batch);) {
        play(device, batch);
        if (!(queue->first = batch->next))
            queue->last_tag = 0;
        batch_free(device, batch);
    }
}

bool queue_enter(Device *device)
{
    if (!device->own->trace)
        return false;
    pthread_mutex_lock(&device->own->lock);
    queue_settle(device);
    return true;
}

void queue_leave(Device *device)
{
    queue_settle(device);
    pthread_mutex_unlock(&device->own->lock);
    faults_keep();
}

void queue_free(Device *device)
{
    Queue *queue = device->own->queue;
    if (queue_enter(device))
        queue_leave(device);
    for (Batch *batch; (batch = queue->first); batch_free(device, batch))
        queue->first = batch->next;
    EACH(fence, queue->spare)
        device->next.DestroyFence(device->handle, *fence, NULL);
    free(queue->spare.items);
    free(queue);
}

static VkResult take_fence(Device *device, VkFence *fence)
{
    Queue *queue = device->own->queue;
    if (queue->spare.length) {
        *fence = queue->spare.items[--queue->spare.length];
        return device->next.ResetFences(device->handle, 1, fence);
    }
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return device->next.CreateFence(device->handle, &info, NULL, fence);
}

static VkResult submit_part(Device *device, VkQueue handle, Pass *pass, const void *info, Part part, VkFence fence)
{
    Queue *queue = device->own->queue;
    Batch *batch = allocate(NULL, sizeof *batch);
    batch->fence = fence;
    if (device->own->sync && !queue->first)
        flush_before_batch(device);
    VkResult result = take_fence(device, &batch->done);
    if (result == VK_SUCCESS)
        result = pass(device, handle, info, part, fence ?: batch->done, batch);
    if (result == VK_SUCCESS && fence)
        result = device->next.QueueSubmit(handle, 0, NULL, batch->done);
    if (result != VK_SUCCESS) {
        batch_free(device, batch);
        return result;
    }
    EACH(each, batch->commands) {
        const Commands *commands = commands_of(*each);
        if (commands->first_tag && commands->first_tag == queue->last_tag)
            say_repeated(device, NULL);
        queue->last_tag = commands->last_tag ?: queue->last_tag;
    }
    *(queue->first ? &queue->last->next : &queue->first) = batch;
    queue->last = batch;
    queue_settle(device);
    return VK_SUCCESS;
}

/* The records of a dispatch end where the tag changes, so a batch is cut where a dispatch would follow itself. */
static VkResult submit(VkQueue queue, Pass *pass, const void *info, uint32_t count, const VkCommandBuffer *buffers,
                       size_t stride, VkFence fence)
{
    Device *device = device_of(queue);
    VkResult result = VK_SUCCESS;
    queue_enter(device);
    for (Part part = {.is_first = true}; result == VK_SUCCESS && !part.is_last; part.is_first = false) {
        part.first += part.count;
        part.count = 0;
        for (uint16_t tag = 0; part.first + part.count < count; part.count++) {
            const void *buffer = (const char *)buffers + (part.first + part.count) * stride;
            const Commands *commands = commands_of(*(const VkCommandBuffer *)buffer);
            if (tag && commands->first_tag == tag)
                break;
            tag = commands->last_tag ?: tag;
        }
        part.is_last = part.first + part.count == count;
        result = submit_part(device, queue, pass, info, part, part.is_last ? fence : VK_NULL_HANDLE);
    }
    queue_leave(device);
    return result;
}

static void add_semaphores(Batch *batch, const VkSubmitInfo *info)
{
    const VkTimelineSemaphoreSubmitInfo *values =
        find_next(info->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        PUSH(batch->waits,
             (Signal){info->pWaitSemaphores[i],
                      values && i < values->waitSemaphoreValueCount ? values->pWaitSemaphoreValues[i] : 0,
                      info->pWaitDstStageMask ? info->pWaitDstStageMask[i] : VK_PIPELINE_STAGE_ALL_COMMANDS_BIT});
    for (uint32_t i = 0; i < info->signalSemaphoreCount; i++)
        PUSH(batch->signals,
             (Signal){info->pSignalSemaphores[i],
                      values && i < values->signalSemaphoreValueCount ? values->pSignalSemaphoreValues[i] : 0,
                      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT});
}

static VkResult pass_submit(Device *device, VkQueue queue, const void *whole, Part part, VkFence fence, Batch *batch)
{
    VkSubmitInfo info = *(const VkSubmitInfo *)whole;
    info.waitSemaphoreCount *= part.is_first;
    info.signalSemaphoreCount *= part.is_last;
    info.commandBufferCount = part.count;
    if (part.first)
        info.pCommandBuffers += part.first;
    add_semaphores(batch, &info);
    for (uint32_t i = 0; i < part.count; i++)
        PUSH(batch->commands, info.pCommandBuffers[i]);
    return device->next.QueueSubmit(queue, 1, &info, fence);
}

static VkResult submit_fence(VkQueue queue, VkFence fence)
{
    return submit(queue, pass_submit, &(VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO}, 0, NULL, 0, fence);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    if (!device_of(queue)->own->trace)
        return device_of(queue)->next.QueueSubmit(queue, count, infos, fence);
    VkResult result = count ? VK_SUCCESS : submit_fence(queue, fence);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = submit(queue, pass_submit, &infos[i], infos[i].commandBufferCount, infos[i].pCommandBuffers,
                        sizeof(VkCommandBuffer), i + 1 == count ? fence : VK_NULL_HANDLE);
    return result;
}
HOOK(QueueSubmit)

static Signal signal_of(const VkSemaphoreSubmitInfo *info)
{
    return (Signal){info->semaphore, info->value, info->stageMask};
}

static VkResult pass_submit2(Device *device, VkQueue queue, const void *whole, Part part, VkFence fence, Batch *batch)
{
    VkSubmitInfo2 info = *(const VkSubmitInfo2 *)whole;
    info.waitSemaphoreInfoCount *= part.is_first;
    info.signalSemaphoreInfoCount *= part.is_last;
    info.commandBufferInfoCount = part.count;
    if (part.first)
        info.pCommandBufferInfos += part.first;
    for (uint32_t i = 0; i < info.waitSemaphoreInfoCount; i++)
        PUSH(batch->waits, signal_of(&info.pWaitSemaphoreInfos[i]));
    for (uint32_t i = 0; i < info.signalSemaphoreInfoCount; i++)
        PUSH(batch->signals, signal_of(&info.pSignalSemaphoreInfos[i]));
    for (uint32_t i = 0; i < part.count; i++)
        PUSH(batch->commands, info.pCommandBufferInfos[i].commandBuffer);
    return EITHER(device, QueueSubmit2, KHR)(queue, 1, &info, fence);
}

static VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    if (!device_of(queue)->own->trace)
        return EITHER(device_of(queue), QueueSubmit2, KHR)(queue, count, infos, fence);
    VkResult result = count ? VK_SUCCESS : submit_fence(queue, fence);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = submit(queue, pass_submit2, &infos[i], infos[i].commandBufferInfoCount,
                        infos[i].commandBufferInfoCount ? &infos[i].pCommandBufferInfos->commandBuffer : NULL,
                        sizeof(VkCommandBufferSubmitInfo), i + 1 == count ? fence : VK_NULL_HANDLE);
    return result;
}
HOOK(QueueSubmit2)
HOOK_AS(QueueSubmit2KHR, QueueSubmit2)

/* Memory that was allocated before the first sparse resource is the layer's, which lavapipe cannot bind that way. */
static void check_binds(Device *device, const VkBindSparseInfo *info)
{
    bool ours = false;
#define FIND_OURS(count, list) \
    for (uint32_t i = 0; i < info->count; i++) \
        for (uint32_t j = 0; j < info->list[i].bindCount; j++) \
    ours |= memory_of(device, info->list[i].pBinds[j].memory) != NULL
    FIND_OURS(bufferBindCount, pBufferBinds);
    FIND_OURS(imageOpaqueBindCount, pImageOpaqueBinds);
    FIND_OURS(imageBindCount, pImageBinds);
    if (ours)
        say_unchecked(NULL, "uninitialized,sync",
                      "it binds memory to a sparse resource that it made after that memory");
}

static VkResult pass_binding(Device *device, VkQueue queue, const void *whole, Part part, VkFence fence, Batch *batch)
{
    (void)part;
    const VkBindSparseInfo *info = whole;
    check_binds(device, info);
    add_semaphores(batch, &(VkSubmitInfo){.pNext = info->pNext,
                                          .waitSemaphoreCount = info->waitSemaphoreCount,
                                          .pWaitSemaphores = info->pWaitSemaphores,
                                          .signalSemaphoreCount = info->signalSemaphoreCount,
                                          .pSignalSemaphores = info->pSignalSemaphores});
    return device->next.QueueBindSparse(queue, 1, info, fence);
}

static VkResult QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *infos, VkFence fence)
{
    if (!device_of(queue)->own->trace)
        return device_of(queue)->next.QueueBindSparse(queue, count, infos, fence);
    VkResult result = count ? VK_SUCCESS : submit_fence(queue, fence);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = submit(queue, pass_binding, &infos[i], 0, NULL, 0, i + 1 == count ? fence : VK_NULL_HANDLE);
    return result;
}
HOOK(QueueBindSparse)
