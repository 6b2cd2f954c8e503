/* Counts the frames of a process, and hands the chosen ones to the harness. */
#include "../common/frames.h"
#include "camera.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER ".pictures" /* as in guest/protocol/pictures.py */

/* Presents take turns, so that the one that was copied is the one that gets the number. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t presented;

/* `path` gets the name of a new file. */
static bool save(const Copy *copy, const char *artifacts, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" FOLDER, artifacts);
    mkdir(path, 0777);
    snprintf(path, PATH_MAX, "%s/" FOLDER "/frame-XXXXXX", artifacts);
    int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file)
        return false;
    bool written = fwrite(copy->texels, copy->size, 1, file);
    return !fclose(file) && written;
}

static void show(uint64_t frame, const Swapchain *swapchain, const Copy *copy)
{
    char path[PATH_MAX];
    const char *artifacts = getenv("HARNESS_ARTIFACTS"), *problem = copy->problem;
    if (!problem && !artifacts)
        problem = "the program does not have $HARNESS_ARTIFACTS";
    if (!problem && !save(copy, artifacts, path))
        problem = strerror(errno);
    if (problem)
        send_event("Shown", NULL, "\"name\":\"frame-%" PRIu64 "\",\"problem\":\"it cannot be captured: %s\"", frame,
                   JSON(problem));
    else
        send_event("Shown", NULL,
                   "\"name\":\"frame-%" PRIu64 "\",\"file\":\"" FOLDER "%s\","
                   "\"raw\":{\"format\":%d,\"width\":%u,\"height\":%u,\"opaque\":%s}",
                   frame, strrchr(path, '/'), swapchain->format, swapchain->extent.width, swapchain->extent.height,
                   swapchain->opaque ? "true" : "false");
}

static VkResult present_chosen(Device *device, VkQueue queue, VkPresentInfoKHR info, uint64_t frame)
{
    Copy *copies = allocate(NULL, info.swapchainCount * sizeof *copies);
    if (copy_images(device, queue, &info, copies))
        info.waitSemaphoreCount = 0;
    VkResult result = device->next.QueuePresentKHR(queue, &info);
    for (uint32_t i = 0; i < info.swapchainCount; i++) {
        if (has_presented(result))
            show(frame, swapchain_of(device, info.pSwapchains[i]), &copies[i]);
        copy_free(device, &copies[i]);
    }
    free(copies);
    return result;
}

static VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    Device *device = device_of(queue);
    pthread_mutex_lock(&lock);
    uint64_t frame = presented + 1, chosen = next_chosen(frame);
    if (!chosen) {
        pthread_mutex_unlock(&lock);
        return device->next.QueuePresentKHR(queue, info);
    }
    VkResult result =
        chosen == frame ? present_chosen(device, queue, *info, frame) : device->next.QueuePresentKHR(queue, info);
    presented += has_presented(result);
    pthread_mutex_unlock(&lock);
    return result;
}
HOOK(QueuePresentKHR)
