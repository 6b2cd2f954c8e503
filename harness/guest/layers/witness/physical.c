/* Physical devices: that the program lists them, and the type that it is told. The layers below see the true one. */
#include "witness.h"

static void present(VkPhysicalDeviceProperties *properties)
{
    const char *type = getenv("HARNESS_DEVICE_TYPE") ?: "";
    if (!strcmp(type, "discrete"))
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    else if (!strcmp(type, "integrated"))
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *out)
{
    instance_of(physical)->next.GetPhysicalDeviceProperties(physical, out);
    present(out);
}
HOOK(GetPhysicalDeviceProperties)

#define PROPERTIES2(call) \
    static void call(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *out) \
    { \
        instance_of(physical)->next.call(physical, out); \
        present(&out->properties); \
    } \
    HOOK(call)
PROPERTIES2(GetPhysicalDeviceProperties2)
PROPERTIES2(GetPhysicalDeviceProperties2KHR)

#define ENUMERATE(call, Item) \
    static VkResult call(VkInstance handle, uint32_t *count, Item *out) \
    { \
        VkResult result = instance_of(handle)->next.call(handle, count, out); \
        if (result >= VK_SUCCESS && out) \
            send_event("DevicesListed", NULL, "\"count\":%" PRIu32, *count); \
        return result; \
    } \
    HOOK(call)
ENUMERATE(EnumeratePhysicalDevices, VkPhysicalDevice)
ENUMERATE(EnumeratePhysicalDeviceGroups, VkPhysicalDeviceGroupProperties)
ENUMERATE(EnumeratePhysicalDeviceGroupsKHR, VkPhysicalDeviceGroupProperties)
