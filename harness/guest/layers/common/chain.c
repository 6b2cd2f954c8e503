/* A layer's place between the loader and the next layer. */
#include "layer.h"

/* An object shares the loader's dispatch table, its first word, with the instance or device that it came from. */
#define FAMILY(object) (*(void *const *)(object))

extern const Hook __start_hooks[], __stop_hooks[];

Instance *instance_of(const void *object) { return table_get(VK_OBJECT_TYPE_INSTANCE, FAMILY(object), 0); }

Device *device_of(const void *object) { return table_get(VK_OBJECT_TYPE_DEVICE, FAMILY(object), 0); }

VkLayerInstanceCreateInfo *instance_links(const VkInstanceCreateInfo *info)
{
    VkLayerInstanceCreateInfo *link = (void *)info;
    do
        link = (void *)find_next(link->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (link->function != VK_LAYER_LINK_INFO);
    return link;
}

VkResult chain_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *memory, VkInstance *out)
{
    VkLayerInstanceCreateInfo *link = instance_links(info);
    PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance)next(NULL, "vkCreateInstance"))(info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    Instance *instance = allocate(NULL, sizeof *instance);
    instance->handle = *out;
    vkuInitInstanceDispatchTable(*out, &instance->next, next);
    instance->next.GetInstanceProcAddr = next;
    free(table_set(VK_OBJECT_TYPE_INSTANCE, FAMILY(*out), 0, instance));
    return result;
}

VkLayerDeviceCreateInfo *loader_gives(const VkDeviceCreateInfo *info, VkLayerFunction function)
{
    VkLayerDeviceCreateInfo *link = (void *)info;
    do
        link = (void *)find_next(link->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (link->function != function);
    return link;
}

VkResult chain_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *memory,
                      VkDevice *out)
{
    Instance *instance = instance_of(physical);
    VkLayerDeviceCreateInfo *link = loader_gives(info, VK_LAYER_LINK_INFO);
    VkLayerDeviceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    VkResult result = create(physical, info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    Device *device = allocate(NULL, sizeof *device);
    device->handle = *out;
    device->physical = physical;
    device->instance = instance;
    device->adopt = loader_gives(info, VK_LOADER_DATA_CALLBACK)->u.pfnSetDeviceLoaderData;
    instance->next.GetPhysicalDeviceProperties(physical, &device->properties);
    vkuInitDeviceDispatchTable(*out, &device->next, next->pfnNextGetDeviceProcAddr);
    device->next.GetDeviceProcAddr = next->pfnNextGetDeviceProcAddr;
    free(table_set(VK_OBJECT_TYPE_DEVICE, FAMILY(*out), 0, device));
    return result;
}

static PFN_vkVoidFunction hooked(const char *name, PFN_vkVoidFunction otherwise)
{
    for (const Hook *hook = __start_hooks; hook < __stop_hooks; hook++)
        if (!strcmp(name, hook->name))
            return hook->function;
    return otherwise;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *memory)
{
    if (!handle)
        return;
    const void *family = FAMILY(handle);
    ((PFN_vkDestroyDevice)hooked("vkDestroyDevice", (PFN_vkVoidFunction)device_of(handle)->next.DestroyDevice))(handle,
                                                                                                                memory);
    free(table_set(VK_OBJECT_TYPE_DEVICE, family, 0, NULL));
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *memory)
{
    if (!handle)
        return;
    const void *family = FAMILY(handle);
    PFN_vkVoidFunction next = (PFN_vkVoidFunction)instance_of(handle)->next.DestroyInstance;
    ((PFN_vkDestroyInstance)hooked("vkDestroyInstance", next))(handle, memory);
    free(table_set(VK_OBJECT_TYPE_INSTANCE, family, 0, NULL));
}

/* A call that the layers below lack stays lacking. */
static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char *name)
{
    if (!strcmp(name, "vkDestroyDevice"))
        return (PFN_vkVoidFunction)destroy_device;
    PFN_vkVoidFunction next = device_of(handle)->next.GetDeviceProcAddr(handle, name);
    return next ? hooked(name, next) : NULL;
}
HOOK(GetDeviceProcAddr)

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance handle, const char *name)
{
    if (!strcmp(name, "vkCreateInstance"))
        return hooked(name, (PFN_vkVoidFunction)chain_instance);
    if (!strcmp(name, "vkCreateDevice"))
        return hooked(name, (PFN_vkVoidFunction)chain_device);
    if (!strcmp(name, "vkDestroyInstance"))
        return (PFN_vkVoidFunction)destroy_instance;
    Instance *instance = handle ? instance_of(handle) : NULL;
    PFN_vkVoidFunction next = instance ? instance->next.GetInstanceProcAddr(handle, name) : NULL;
    return next || !instance ? hooked(name, next) : NULL;
}
HOOK(GetInstanceProcAddr)

__attribute__((visibility("default"))) VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *offer)
{
    offer->loaderLayerInterfaceVersion = 2;
    offer->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    offer->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    offer->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
