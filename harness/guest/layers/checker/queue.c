/* Submissions. */
#include "checker.h"

void queue_settle(Device *device) { (void)device; }
void queue_free(Device *device) { (void)device; }

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    Device *device = device_of(queue);
    VkResult result = device->next.QueueSubmit(queue, count, submits, fence);
    if (result != VK_SUCCESS || !device->own->trace)
        return result;
    VkFence done;
    device->next.CreateFence(device->handle, &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &done);
    device->next.QueueSubmit(queue, 0, NULL, done);
    pthread_mutex_lock(&device->own->lock);
    trace_follow(device, done);
    device->own->turn++;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < submits[i].commandBufferCount; j++)
            commands_play(device, submits[i].pCommandBuffers[j]);
    trace_end(device, true);
    report_submitted(device);
    pthread_mutex_unlock(&device->own->lock);
    device->next.DestroyFence(device->handle, done, NULL);
    return result;
}
HOOK(QueueSubmit)
