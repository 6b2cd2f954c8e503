/* The stopper ends a program after the last frame that the camera takes. It is the highest layer, so the others take
 * its wait for the program's own, and report the work that has then finished. */
#include "../common/frames.h"

#include <unistd.h>

static _Atomic uint64_t presented;

static VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    Device *device = device_of(queue);
    VkResult result = device->next.QueuePresentKHR(queue, info);
    uint64_t frame = has_presented(result) ? ++presented : 0;
    if (!frame || next_chosen(frame) != frame || next_chosen(frame + 1))
        return result;
    result = device->next.QueueWaitIdle(queue);
    if (result != VK_SUCCESS)
        fprintf(stderr, "harness: vkQueueWaitIdle gave %d after frame %" PRIu64 "\n", result, frame);
    /* Exit handlers would tear down what the program's other threads still use. */
    fflush(stdout);
    _exit(result != VK_SUCCESS);
}
HOOK(QueuePresentKHR)
