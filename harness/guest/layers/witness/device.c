/* Devices. */
#include "witness.h"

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
    return result;
}
HOOK(CreateDevice)

static void DestroyDevice(VkDevice handle, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    struct Own *own = device->own;
    commands_free_all(device);
    readings_free(device);
    EACH(shader, own->shaders)
        free(*shader);
    free(own->shaders.items);
    free(own->awaited.items);
    pthread_mutex_destroy(&own->lock);
    device->next.DestroyDevice(handle, memory);
    free(own);
}
HOOK(DestroyDevice)
