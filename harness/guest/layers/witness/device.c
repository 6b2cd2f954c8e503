/* Devices. The runner is told how many a process holds, since its tests may share one. */
#include "witness.h"

#include <unistd.h>

static _Atomic pid_t maker; /* of the devices; a process that it forks holds none of them */

static void report_held(const Device *device, int change)
{
    send_event("DevicesHeld", NULL, "\"process\":%d,\"device\":\"%s\",\"change\":%d", maker = getpid(),
               JSON(device->properties.deviceName), change);
}

/* Many programs leave their devices to the end of the process. */
__attribute__((destructor)) static void report_exit(void)
{
    if (maker == getpid())
        send_event("ProcessLeft", NULL, "\"process\":%d", maker);
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *memory, VkDevice *out)
{
    struct Own *own = allocate(NULL, sizeof *own);
    VkResult result = chain_to_driver(physical, info, memory, out, &own->driver);
    if (result != VK_SUCCESS) {
        free(own);
        return result;
    }
    Device *device = device_of(*out);
    ((InstanceOwn *)device->instance->own)->driver_memory(physical, &own->memory);
    pthread_mutex_init(&own->lock, NULL);
    device->own = own;
    report_held(device, 1);
    return result;
}
HOOK(CreateDevice)

/* The lower layers may still use the device while they destroy it, and so call the witness's lower end. */
static void DestroyDevice(VkDevice handle, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    struct Own *own = device->own;
    commands_free_all(device);
    readings_free(device);
    device->next.DestroyDevice(handle, memory);
    report_held(device, -1);
    buffers_free(device);
    pipelines_free(device);
    programs_free(device);
    shaders_free(device);
    free(own->awaited.items);
    pthread_mutex_destroy(&own->lock);
    free(own);
}
HOOK(DestroyDevice)
