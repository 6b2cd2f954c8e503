/* Under `sync`, a type of memory that is not coherent stands before the driver's own, as on many GPUs. It is the
 * driver's first type less that one property, so the list keeps the order that Vulkan demands. */
#include "memory.h"

bool offers_incoherent(VkPhysicalDevice physical) { return is_on("sync") && can_check(physical); }

bool is_incoherent(const Device *device, uint32_t type) { return device->own->incoherent && type == 0; }

uint32_t drivers_type(const Device *device, uint32_t type) { return device->own->incoherent && type ? type - 1 : type; }

static void add_type(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *properties)
{
    if (!offers_incoherent(physical))
        return;
    memmove(properties->memoryTypes + 1, properties->memoryTypes, properties->memoryTypeCount++ * sizeof(VkMemoryType));
    properties->memoryTypes[0].propertyFlags &= ~VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
}

static void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *out)
{
    instance_of(physical)->next.GetPhysicalDeviceMemoryProperties(physical, out);
    add_type(physical, out);
}
HOOK(GetPhysicalDeviceMemoryProperties)

static void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2 *out)
{
    EITHER(instance_of(physical), GetPhysicalDeviceMemoryProperties2, KHR)(physical, out);
    add_type(physical, &out->memoryProperties);
}
HOOK(GetPhysicalDeviceMemoryProperties2)
HOOK_AS(GetPhysicalDeviceMemoryProperties2KHR, GetPhysicalDeviceMemoryProperties2)

static void widen(const Device *device, uint32_t *types)
{
    if (device->own->incoherent)
        *types = *types << 1 | (*types & 1);
}

#define NEEDS(call, type) \
    static void call(VkDevice handle, type subject, VkMemoryRequirements *out) \
    { \
        device_of(handle)->next.call(handle, subject, out); \
        widen(device_of(handle), &out->memoryTypeBits); \
    } \
    HOOK(call)
NEEDS(GetBufferMemoryRequirements, VkBuffer)
NEEDS(GetImageMemoryRequirements, VkImage)

#define NEEDS2(call, type) \
    static void call(VkDevice handle, const type *info, VkMemoryRequirements2 *out) \
    { \
        device_of(handle)->next.call(handle, info, out); \
        widen(device_of(handle), &out->memoryRequirements.memoryTypeBits); \
    } \
    HOOK(call)
NEEDS2(GetBufferMemoryRequirements2, VkBufferMemoryRequirementsInfo2)
NEEDS2(GetBufferMemoryRequirements2KHR, VkBufferMemoryRequirementsInfo2)
NEEDS2(GetImageMemoryRequirements2, VkImageMemoryRequirementsInfo2)
NEEDS2(GetImageMemoryRequirements2KHR, VkImageMemoryRequirementsInfo2)
NEEDS2(GetDeviceBufferMemoryRequirements, VkDeviceBufferMemoryRequirements)
NEEDS2(GetDeviceBufferMemoryRequirementsKHR, VkDeviceBufferMemoryRequirements)
NEEDS2(GetDeviceImageMemoryRequirements, VkDeviceImageMemoryRequirements)
NEEDS2(GetDeviceImageMemoryRequirementsKHR, VkDeviceImageMemoryRequirements)
NEEDS2(GetGeneratedCommandsMemoryRequirementsEXT, VkGeneratedCommandsMemoryRequirementsInfoEXT)
NEEDS2(GetGeneratedCommandsMemoryRequirementsNV, VkGeneratedCommandsMemoryRequirementsInfoNV)

/* Memory from elsewhere is offered only as what it is. */
#define IMPORTS(call, source, properties) \
    static VkResult call(VkDevice handle, VkExternalMemoryHandleTypeFlagBits kind, source from, properties *out) \
    { \
        VkResult result = device_of(handle)->next.call(handle, kind, from, out); \
        if (result == VK_SUCCESS) \
            out->memoryTypeBits <<= device_of(handle)->own->incoherent; \
        return result; \
    } \
    HOOK(call)
IMPORTS(GetMemoryFdPropertiesKHR, int, VkMemoryFdPropertiesKHR)
IMPORTS(GetMemoryHostPointerPropertiesEXT, const void *, VkMemoryHostPointerPropertiesEXT)
