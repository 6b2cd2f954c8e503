/* Devices, and the tables of their objects. */
#include "recorder.h"

void keep(Device *device, VkObjectType kind, uint64_t handle, const void *value, size_t size)
{
    pthread_mutex_lock(&device->own->lock);
    free(table_set(kind, device, handle, duplicate(value, size)));
    pthread_mutex_unlock(&device->own->lock);
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *memory, VkDevice *out)
{
    VkResult result = chain_device(physical, info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    Device *device = device_of(*out);
    struct Own *own = device->own = allocate(NULL, sizeof *own);
    pthread_mutex_init(&own->lock, NULL);
    own->robust = is_robust(info);
    if (!journal_open())
        return result;
    if (!is_software(&device->properties))
        journal_omit("dispatches are captured only on lavapipe and SwiftShader");
    else if (info->queueCreateInfoCount > 1 || (info->queueCreateInfoCount && info->pQueueCreateInfos->queueCount > 1))
        journal_omit("a device with several queues is not captured");
    else if (!(own->stops = stops_new(device)))
        journal_omit("the driver had no memory for capturing a device");
    return result;
}
HOOK(CreateDevice)

static void DestroyDevice(VkDevice handle, const VkAllocationCallbacks *memory)
{
    static const VkObjectType plain[] = {
        VK_OBJECT_TYPE_DEVICE_MEMORY, VK_OBJECT_TYPE_BUFFER,  VK_OBJECT_TYPE_BUFFER_VIEW,   VK_OBJECT_TYPE_IMAGE,
        VK_OBJECT_TYPE_IMAGE_VIEW,    VK_OBJECT_TYPE_SAMPLER, VK_OBJECT_TYPE_SHADER_MODULE, VK_OBJECT_TYPE_PIPELINE,
        VK_OBJECT_TYPE_SHADER_EXT,    VK_OBJECT_TYPE_UNKNOWN};
    Device *device = device_of(handle);
    struct Own *own = device->own;
    if (own->stops)
        stops_free(device);
    for (size_t i = 0; i < COUNT(plain); i++)
        table_drop(plain[i], device, free);
    table_drop(VK_OBJECT_TYPE_COMMAND_BUFFER, device, commands_free);
    sets_free(device);
    programs_free(device);
    free(own->addressed.items);
    free(own->entry.regions.items);
    free(own->entry.problems.items);
    free(own);
    device->next.DestroyDevice(handle, memory);
}
HOOK(DestroyDevice)
