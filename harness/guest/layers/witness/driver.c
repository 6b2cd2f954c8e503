/* The witness's lower end. The loader hands the first layer the links of the whole chain, and the last link leads to
 * the driver. The witness puts itself into that link, and so sees a few calls as the driver gets them: with the
 * driver's own handles, which the validation layer hides from those above it. */
#include "witness.h"

extern const Hook __start_lower[], __stop_lower[];

/* Lower layers use a new device before the witness has it. */
static _Thread_local PFN_vkGetDeviceProcAddr during_creation;
static _Thread_local VkuDeviceDispatchTable *being_made;

const VkuDeviceDispatchTable *driver_of(const void *object)
{
    Device *device = device_of(object);
    return device && device->own ? &device->own->driver : being_made;
}

/* The lowest layer, which may be the witness itself, asks this before it can make any other call of a new device. */
static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char *name)
{
    const VkuDeviceDispatchTable *driver = driver_of(handle);
    if (!driver->GetDeviceProcAddr) {
        vkuInitDeviceDispatchTable(handle, being_made, during_creation);
        being_made->GetDeviceProcAddr = during_creation;
    }
    PFN_vkVoidFunction function = driver->GetDeviceProcAddr(handle, name);
    for (const Hook *hook = __start_lower; function && hook < __stop_lower; hook++)
        if (!strcmp(name, hook->name))
            return hook->function;
    return function;
}
LOWER(GetDeviceProcAddr)

/* What it returns leads to the driver only until vkCreateInstance has returned to the loader. */
PFN_vkGetInstanceProcAddr driver_of_instance(const VkInstanceCreateInfo *info)
{
    const VkLayerInstanceLink *last = instance_links(info)->u.pLayerInfo;
    while (last->pNext)
        last = last->pNext;
    return last->pfnNextGetInstanceProcAddr;
}

VkResult chain_to_driver(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *memory,
                         VkDevice *out, VkuDeviceDispatchTable *driver)
{
    VkLayerDeviceLink *last = loader_gives(info, VK_LAYER_LINK_INFO)->u.pLayerInfo;
    while (last->pNext)
        last = last->pNext;
    during_creation = last->pfnNextGetDeviceProcAddr;
    being_made = driver;
    last->pfnNextGetDeviceProcAddr = GetDeviceProcAddr;
    VkResult result = chain_device(physical, info, memory, out);
    last->pfnNextGetDeviceProcAddr = during_creation;
    return result;
}
