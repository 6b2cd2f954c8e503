/* Reports submitted work: at once if it is sure to run, and else when the program has waited for the device. */
#include "witness.h"

static void report(const Device *device, const Work *work)
{
    static const Shader unknown;
    send_event("Use", work->shader ? work->shader : &unknown,
               "\"kind\":\"%s\",\"stages\":[%s],\"count\":%" PRIu64 ",\"device\":\"%s\"",
               work->generated ? "generated" : "dispatch", work->generated ? "" : "\"compute\"", work->count,
               JSON(device->properties.deviceName));
}

/* A command buffer that is in the queue several times at once has one set of readings, which then speak for all. */
void report_finished(Device *device)
{
    struct Own *own = device->own;
    size_t kept = 0;
    EACH(work, own->awaited) {
        Verdict groups = reading_verdict(work->groups), condition = reading_verdict(work->condition);
        if (groups == NOT_YET || condition == NOT_YET)
            own->awaited.items[kept++] = *work;
        else if (groups == RUNS && condition == RUNS)
            report(device, work);
    }
    own->awaited.length = kept;
}

void stop_awaiting(Device *device, const Reading *reading)
{
    struct Own *own = device->own;
    size_t kept = 0;
    EACH(work, own->awaited)
        if (work->groups != reading && work->condition != reading)
            own->awaited.items[kept++] = *work;
    own->awaited.length = kept;
}

/* Called before the driver sees the work, so that a crash in a shader names it. A refused submission is an error that
 * the program sees. */
static void note_submitted(Device *device, VkCommandBuffer handle)
{
    const Commands *commands = commands_of(handle);
    if (!commands)
        return;
    pthread_mutex_lock(&device->own->lock);
    report_finished(device);
    EACH(work, commands->work)
        if (work->groups || work->condition) {
            reading_clear(work->groups);
            reading_clear(work->condition);
            PUSH(device->own->awaited, *work);
        } else
            report(device, work);
    pthread_mutex_unlock(&device->own->lock);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    Device *device = device_of(queue);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < submits[i].commandBufferCount; j++)
            note_submitted(device, submits[i].pCommandBuffers[j]);
    return device->next.QueueSubmit(queue, count, submits, fence);
}
HOOK(QueueSubmit)

#define SUBMIT2(call) \
    static VkResult call(VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence) \
    { \
        Device *device = device_of(queue); \
        for (uint32_t i = 0; i < count; i++) \
            for (uint32_t j = 0; j < submits[i].commandBufferInfoCount; j++) \
                note_submitted(device, submits[i].pCommandBufferInfos[j].commandBuffer); \
        return device->next.call(queue, count, submits, fence); \
    } \
    HOOK(call)
SUBMIT2(QueueSubmit2)
SUBMIT2(QueueSubmit2KHR)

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
