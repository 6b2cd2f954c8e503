/* Reports submitted work: at once if it is sure to run, and else when the program has waited for the device. */
#include "witness.h"

static void report(const Device *device, const Work *work)
{
    static const char *const kinds[] = {
        [DISPATCH] = "dispatch", [DRAW] = "draw", [TRACE] = "trace", [GENERATED] = "generated"};
    if (!work->count)
        return;
    char *stages = program_json(work->program);
    send_event("Use", NULL, "\"kind\":\"%s\",\"stages\":%s,\"count\":%" PRIu64 ",\"device\":\"%s\"", kinds[work->kind],
               stages, work->count, JSON(device->properties.deviceName));
    free(stages);
}

/* A command buffer that is in the queue several times at once has one set of readings, which then speak for all. */
void report_finished(Device *device)
{
    struct Own *own = device->own;
    size_t kept = 0;
    Work sum = {0};
    EACH(work, own->awaited) {
        uint64_t count;
        if (!work_done(work, &count)) {
            own->awaited.items[kept++] = *work;
            continue;
        }
        if (sum.kind != work->kind || sum.program != work->program) {
            report(device, &sum);
            sum = (Work){.kind = work->kind, .program = work->program};
        }
        sum.count += count;
    }
    report(device, &sum);
    own->awaited.length = kept;
}

void stop_awaiting(Device *device, const Reading *reading)
{
    struct Own *own = device->own;
    size_t kept = 0;
    EACH(work, own->awaited) {
        bool needs = false;
        for (int i = 0; i < ARGUMENTS; i++)
            needs |= work->arguments[i].reading == reading;
        if (!needs)
            own->awaited.items[kept++] = *work;
    }
    own->awaited.length = kept;
}

/* Called before the driver sees the work, so that a crash in a shader names it. A refused submission is an error that
 * the program sees. */
static void note_commands(Device *device, VkCommandBuffer handle, const Program **last)
{
    const Commands *commands = commands_of(handle);
    if (!commands)
        return;
    *last = commands->last ?: *last;
    pthread_mutex_lock(&device->own->lock);
    report_finished(device);
    EACH(work, commands->work) {
        for (int i = 0; i < ARGUMENTS; i++)
            if (work->arguments[i].reading)
                reading_clear(work->arguments[i].reading);
        if (work_is_sure(work))
            report(device, work);
        else
            PUSH(device->own->awaited, *work);
    }
    pthread_mutex_unlock(&device->own->lock);
}

static void note_submission(const Device *device, uint32_t batches, const Program *last)
{
    if (!batches)
        return;
    char *stages = program_json(last);
    send_event("Submitted", NULL, "\"device\":\"%s\",\"last\":%s", JSON(device->properties.deviceName), stages);
    free(stages);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    Device *device = device_of(queue);
    const Program *last = NULL;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < submits[i].commandBufferCount; j++)
            note_commands(device, submits[i].pCommandBuffers[j], &last);
    note_submission(device, count, last);
    return device->next.QueueSubmit(queue, count, submits, fence);
}
HOOK(QueueSubmit)

#define SUBMIT2(call) \
    static VkResult call(VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence) \
    { \
        Device *device = device_of(queue); \
        const Program *last = NULL; \
        for (uint32_t i = 0; i < count; i++) \
            for (uint32_t j = 0; j < submits[i].commandBufferInfoCount; j++) \
                note_commands(device, submits[i].pCommandBufferInfos[j].commandBuffer, &last); \
        note_submission(device, count, last); \
        return device->next.call(queue, count, submits, fence); \
    } \
    HOOK(call)
SUBMIT2(QueueSubmit2)
SUBMIT2(QueueSubmit2KHR)

static VkResult QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *binds, VkFence fence)
{
    Device *device = device_of(queue);
    note_submission(device, count, NULL);
    return device->next.QueueBindSparse(queue, count, binds, fence);
}
HOOK(QueueBindSparse)

/* Every call by which a program can learn that the device has done something. */
#define WAIT(call, parameters, arguments) \
    static VkResult call parameters \
    { \
        Device *device = device_of(handle); \
        VkResult result = device->next.call arguments; \
        if (result == VK_SUCCESS || result == VK_EVENT_SET) { \
            pthread_mutex_lock(&device->own->lock); \
            report_finished(device); \
            pthread_mutex_unlock(&device->own->lock); \
        } \
        return result; \
    } \
    HOOK(call)
WAIT(QueueWaitIdle, (VkQueue handle), (handle))
WAIT(DeviceWaitIdle, (VkDevice handle), (handle))
WAIT(WaitForFences, (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout),
     (handle, count, fences, all, timeout))
WAIT(GetFenceStatus, (VkDevice handle, VkFence fence), (handle, fence))
WAIT(WaitSemaphores, (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout), (handle, info, timeout))
WAIT(WaitSemaphoresKHR, (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout), (handle, info, timeout))
WAIT(GetSemaphoreCounterValue, (VkDevice handle, VkSemaphore semaphore, uint64_t *out), (handle, semaphore, out))
WAIT(GetSemaphoreCounterValueKHR, (VkDevice handle, VkSemaphore semaphore, uint64_t *out), (handle, semaphore, out))
WAIT(GetEventStatus, (VkDevice handle, VkEvent event), (handle, event))
WAIT(GetQueryPoolResults,
     (VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count, size_t size, void *out, VkDeviceSize stride,
      VkQueryResultFlags flags),
     (handle, pool, first, count, size, out, stride, flags))
