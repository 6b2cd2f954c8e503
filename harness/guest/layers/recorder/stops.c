/* A stop is a few commands: the device writes to a mailbox where it is, and waits until a thread of the layer lets it
 * go on. So stops are served in the order in which they run, however their command buffers were nested or submitted. */
#include "recorder.h"

#include <locale.h>
#include <signal.h>
#include <unistd.h>

enum { SHORTEST_NAP = 20, LONGEST_NAP = 1000 }; /* in microseconds */

typedef struct {
    const Dispatch *before;
    uint64_t full;
} Mail;

typedef struct Stops {
    VkBuffer buffer;
    VkDeviceMemory memory;
    volatile Mail *mailbox;
    VkEvent arrived, released;
    pthread_t thread;
    _Atomic bool ending;
} Stops;

void stop_at(VkCommandBuffer handle, const Dispatch *before)
{
    const Device *device = device_of(handle);
    const VkuDeviceDispatchTable *vk = &device->next;
    const Stops *stops = device->own->stops;
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, host = VK_PIPELINE_STAGE_HOST_BIT;
    VkMemoryBarrier shown = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                             VK_ACCESS_HOST_READ_BIT};
    vk->CmdUpdateBuffer(handle, stops->buffer, 0, sizeof(Mail), &(Mail){before, true});
    vk->CmdPipelineBarrier(handle, all, host, 0, 1, &shown, 0, NULL, 0, NULL);
    vk->CmdSetEvent(handle, stops->arrived, all);
    vk->CmdWaitEvents(handle, 1, &stops->released, host, all, 0, NULL, 0, NULL, 0, NULL);
    vk->CmdResetEvent(handle, stops->released, all);
}

/* The driver is only called once there is mail: a program that leaks its device may have unloaded it. */
static bool serve(Device *device, Stops *stops)
{
    if (!stops->mailbox->full || device->next.GetEventStatus(device->handle, stops->arrived) != VK_EVENT_SET)
        return false;
    pthread_mutex_lock(&device->own->lock);
    if (stops->mailbox->before)
        entry_begin(device, stops->mailbox->before);
    else
        entry_end(device);
    pthread_mutex_unlock(&device->own->lock);
    stops->mailbox->full = false;
    device->next.ResetEvent(device->handle, stops->arrived);
    device->next.SetEvent(device->handle, stops->released);
    return true;
}

static void *attend(void *data)
{
    Device *device = data;
    Stops *stops = device->own->stops;
    uselocale(newlocale(LC_ALL_MASK, "C", NULL)); /* the program's may write a comma into a number */
    for (int nap = SHORTEST_NAP; !stops->ending; usleep(nap))
        nap = serve(device, stops) ? SHORTEST_NAP : MIN(nap + SHORTEST_NAP, LONGEST_NAP);
    return NULL;
}

/* The first type of memory is visible to the host and coherent on the devices that are recorded. */
static bool make_objects(Device *device, Stops *stops)
{
    const VkuDeviceDispatchTable *vk = &device->next;
    VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = sizeof(Mail),
                                 .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkEventCreateInfo event = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    if (vk->CreateBuffer(device->handle, &buffer, NULL, &stops->buffer))
        return false;
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(device->handle, stops->buffer, &needs);
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, 0};
    return !vk->AllocateMemory(device->handle, &memory, NULL, &stops->memory) &&
           !vk->BindBufferMemory(device->handle, stops->buffer, stops->memory, 0) &&
           !vk->MapMemory(device->handle, stops->memory, 0, VK_WHOLE_SIZE, 0, (void **)&stops->mailbox) &&
           !vk->CreateEvent(device->handle, &event, NULL, &stops->arrived) &&
           !vk->CreateEvent(device->handle, &event, NULL, &stops->released);
}

static void destroy(Device *device, Stops *stops)
{
    device->next.DestroyEvent(device->handle, stops->arrived, NULL);
    device->next.DestroyEvent(device->handle, stops->released, NULL);
    device->next.DestroyBuffer(device->handle, stops->buffer, NULL);
    device->next.FreeMemory(device->handle, stops->memory, NULL);
    free(stops);
}

/* The thread takes none of the program's signals. */
static bool start_thread(Device *device, Stops *stops)
{
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    stops->mailbox->full = false;
    device->own->stops = stops;
    bool started = !pthread_create(&stops->thread, NULL, attend, device);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return started;
}

Stops *stops_new(Device *device)
{
    Stops *stops = allocate(NULL, sizeof *stops);
    if (make_objects(device, stops) && start_thread(device, stops))
        return stops;
    destroy(device, stops);
    return NULL;
}

void stops_free(Device *device)
{
    Stops *stops = device->own->stops;
    device->next.DeviceWaitIdle(device->handle); /* or the driver would wait for ever at a stop */
    stops->ending = true;
    pthread_join(stops->thread, NULL);
    destroy(device, stops);
}
