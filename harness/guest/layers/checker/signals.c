/* Semaphores and fences, and the calls by which the host learns that the device has come to some point. */
#include "queue.h"

typedef struct {
    uint64_t value;
    Scope scope;
} Signalled;

typedef struct {
    bool timeline;
    uint64_t value;
    LIST(Signalled) signals; /* by rising value; a binary semaphore has at most one */
} Semaphore;

static Semaphore *semaphore_of(Device *device, VkSemaphore handle)
{
    return table_get(VK_OBJECT_TYPE_SEMAPHORE, device, ID(handle));
}

static VkResult CreateSemaphore(VkDevice handle, const VkSemaphoreCreateInfo *info, const VkAllocationCallbacks *memory,
                                VkSemaphore *out)
{
    Device *device = device_of(handle);
    const VkSemaphoreTypeCreateInfo *type = find_next(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    VkResult result = device->next.CreateSemaphore(handle, info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    Semaphore *semaphore = allocate(NULL, sizeof *semaphore);
    if ((semaphore->timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE))
        PUSH(semaphore->signals, (Signalled){.value = semaphore->value = type->initialValue});
    table_set(VK_OBJECT_TYPE_SEMAPHORE, device, ID(*out), semaphore);
    return result;
}
HOOK(CreateSemaphore)

static void DestroySemaphore(VkDevice handle, VkSemaphore destroyed, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    Semaphore *semaphore = table_set(VK_OBJECT_TYPE_SEMAPHORE, device, ID(destroyed), NULL);
    if (semaphore)
        free(semaphore->signals.items);
    free(semaphore);
    device->next.DestroySemaphore(handle, destroyed, memory);
}
HOOK(DestroySemaphore)

static uint64_t current_value(Device *device, VkSemaphore handle)
{
    uint64_t value = 0;
    EITHER(device, GetSemaphoreCounterValue, KHR)(device->handle, handle, &value);
    return value;
}

/* The driver's counter may lag behind the fence of the batch that raised it, and another process may raise it too. */
bool semaphore_is_reached(Device *device, const Signal *wait)
{
    const Semaphore *semaphore = semaphore_of(device, wait->semaphore);
    return !semaphore || !semaphore->timeline || semaphore->value >= wait->value ||
           current_value(device, wait->semaphore) >= wait->value;
}

/* A signal from outside the queue, such as a swapchain's, may depend on anything that came before. */
static Scope scope_of(Device *device, const Semaphore *semaphore, uint64_t value)
{
    size_t low = 0, length = semaphore ? semaphore->signals.length : 0;
    for (size_t high = length; low < high && semaphore->timeline;) {
        size_t middle = (low + high) / 2;
        if (semaphore->signals.items[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < length ? semaphore->signals.items[low].scope : scope_now(device, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

void semaphore_wait(Device *device, const Signal *wait)
{
    Semaphore *semaphore = semaphore_of(device, wait->semaphore);
    Scope scope = scope_of(device, semaphore, wait->value);
    scope_depend(device, &scope,
                 &(Barrier){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, wait->stages, VK_ACCESS_MEMORY_WRITE_BIT,
                            VK_ACCESS_MEMORY_READ_BIT, .global = true});
    if (semaphore && !semaphore->timeline)
        semaphore->signals.length = 0;
}

static void add_signal(Device *device, Semaphore *semaphore, uint64_t value, Scope scope)
{
    /* Signals that the host has waited for order nothing more, so the last of them can stand for all. */
    if (!semaphore->timeline)
        semaphore->signals.length = 0;
    else if (semaphore->signals.items[semaphore->signals.length - 1].scope.time <= time_waited(device)) {
        semaphore->signals.items[0] = semaphore->signals.items[semaphore->signals.length - 1];
        semaphore->signals.length = 1;
    }
    PUSH(semaphore->signals, (Signalled){semaphore->value = MAX(semaphore->value, value), scope});
}

void semaphore_signal(Device *device, const Signal *signal)
{
    Semaphore *semaphore = semaphore_of(device, signal->semaphore);
    if (semaphore)
        add_signal(device, semaphore, signal->value, scope_now(device, signal->stages));
}

static VkResult SignalSemaphore(VkDevice handle, const VkSemaphoreSignalInfo *info)
{
    Device *device = device_of(handle);
    if (!queue_enter(device))
        return EITHER(device, SignalSemaphore, KHR)(handle, info);
    VkResult result = EITHER(device, SignalSemaphore, KHR)(handle, info);
    Semaphore *semaphore = semaphore_of(device, info->semaphore);
    if (result == VK_SUCCESS && semaphore && semaphore->timeline) /* whoever sees it has seen the earlier values too */
        add_signal(device, semaphore, info->value, semaphore->signals.items[semaphore->signals.length - 1].scope);
    queue_leave(device);
    return result;
}
HOOK(SignalSemaphore)
HOOK_AS(SignalSemaphoreKHR, SignalSemaphore)

static VkResult WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    Device *device = device_of(handle);
    VkResult result = EITHER(device, WaitSemaphores, KHR)(handle, info, timeout);
    if (!queue_enter(device))
        return result;
    for (uint32_t i = 0; i < info->semaphoreCount && result == VK_SUCCESS; i++)
        if (semaphore_is_reached(device, &(Signal){info->pSemaphores[i], info->pValues[i], 0}))
            host_has_waited(device,
                            scope_of(device, semaphore_of(device, info->pSemaphores[i]), info->pValues[i]).time);
    queue_leave(device);
    return result;
}
HOOK(WaitSemaphores)
HOOK_AS(WaitSemaphoresKHR, WaitSemaphores)

static VkResult GetSemaphoreCounterValue(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
    Device *device = device_of(handle);
    VkResult result = EITHER(device, GetSemaphoreCounterValue, KHR)(handle, semaphore, value);
    if (result == VK_SUCCESS && queue_enter(device)) {
        host_has_waited(device, scope_of(device, semaphore_of(device, semaphore), *value).time);
        queue_leave(device);
    }
    return result;
}
HOOK(GetSemaphoreCounterValue)
HOOK_AS(GetSemaphoreCounterValueKHR, GetSemaphoreCounterValue)

/* A fence's entry is no pointer, but the time of its last signal. */
void fence_signal(Device *device, VkFence fence)
{
    if (fence)
        table_set(VK_OBJECT_TYPE_FENCE, device, ID(fence), (void *)(uintptr_t)scope_now(device, 0).time);
}

static void DestroyFence(VkDevice handle, VkFence fence, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    table_set(VK_OBJECT_TYPE_FENCE, device, ID(fence), NULL);
    device->next.DestroyFence(handle, fence, memory);
}
HOOK(DestroyFence)

static VkResult after_fences(Device *device, VkResult result, uint32_t count, const VkFence *fences)
{
    if (!queue_enter(device))
        return result;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        host_has_waited(device, (uintptr_t)table_get(VK_OBJECT_TYPE_FENCE, device, ID(fences[i])));
    queue_leave(device);
    return result;
}

static VkResult WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout)
{
    Device *device = device_of(handle);
    return after_fences(device, device->next.WaitForFences(handle, count, fences, all, timeout), count, fences);
}
HOOK(WaitForFences)

static VkResult GetFenceStatus(VkDevice handle, VkFence fence)
{
    Device *device = device_of(handle);
    return after_fences(device, device->next.GetFenceStatus(handle, fence), 1, &fence);
}
HOOK(GetFenceStatus)

static VkResult after_acquiring(Device *device, VkResult result, VkFence fence, VkSemaphore semaphore)
{
    if (result >= 0 && queue_enter(device)) {
        fence_signal(device, fence);
        semaphore_signal(device, &(Signal){semaphore, 0, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT});
        queue_leave(device);
    }
    return result;
}

static VkResult AcquireNextImageKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore,
                                    VkFence fence, uint32_t *index)
{
    Device *device = device_of(handle);
    VkResult result = device->next.AcquireNextImageKHR(handle, swapchain, timeout, semaphore, fence, index);
    return after_acquiring(device, result, fence, semaphore);
}
HOOK(AcquireNextImageKHR)

static VkResult AcquireNextImage2KHR(VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index)
{
    Device *device = device_of(handle);
    return after_acquiring(device, device->next.AcquireNextImage2KHR(handle, info, index), info->fence,
                           info->semaphore);
}
HOOK(AcquireNextImage2KHR)

/* After the last four of these, the layer cannot tell how much the program knows, and takes it to be all. */
#define WAITS_FOR_ALL(call, parameters, arguments) \
    static VkResult call parameters \
    { \
        Device *device = device_of(handle); \
        VkResult result = device->next.call arguments; \
        if (queue_enter(device)) { \
            if (result == VK_SUCCESS) \
                host_has_waited_for_all(device); \
            queue_leave(device); \
        } \
        return result; \
    } \
    HOOK(call)
WAITS_FOR_ALL(QueueWaitIdle, (VkQueue handle), (handle))
WAITS_FOR_ALL(DeviceWaitIdle, (VkDevice handle), (handle))
WAITS_FOR_ALL(GetQueryPoolResults,
              (VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count, size_t size, void *data,
               VkDeviceSize stride, VkQueryResultFlags flags),
              (handle, pool, first, count, size, data, stride, flags))
WAITS_FOR_ALL(WaitForPresentKHR, (VkDevice handle, VkSwapchainKHR swapchain, uint64_t id, uint64_t timeout),
              (handle, swapchain, id, timeout))
WAITS_FOR_ALL(GetFenceFdKHR, (VkDevice handle, const VkFenceGetFdInfoKHR *info, int *file), (handle, info, file))
WAITS_FOR_ALL(GetSemaphoreFdKHR, (VkDevice handle, const VkSemaphoreGetFdInfoKHR *info, int *file),
              (handle, info, file))
