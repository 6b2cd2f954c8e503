/* The limits, and the version of Vulkan. */
#include "profile.h"

#define BOUND(type, at, rule, value) \
    (*(type *)(at) = (rule) == '<' ? MIN(*(type *)(at), (type)(value)) : MAX(*(type *)(at), (type)(value)))

static void apply(const Limit *limit, void *at)
{
    if (limit->rule == '&' && limit->type == 'Q')
        *(uint64_t *)at &= limit->whole;
    else if (limit->rule == '&')
        *(uint32_t *)at &= limit->whole;
    else if (limit->type == 'Q')
        BOUND(uint64_t, at, limit->rule, limit->whole);
    else if (limit->type == 'I')
        BOUND(uint32_t, at, limit->rule, limit->whole);
    else if (limit->type == 'i')
        BOUND(int32_t, at, limit->rule, limit->real);
    else
        BOUND(float, at, limit->rule, limit->real);
}

static void lower(VkPhysicalDeviceProperties2 *all)
{
    for (VkBaseOutStructure *each = (void *)all; each; each = each->pNext)
        EACH(limit, rules()->limits)
            if (limit->structure == each->sType)
                apply(limit, (char *)each + limit->offset);
    uint32_t *version = &all->properties.apiVersion, patch = VK_API_VERSION_PATCH(*version);
    if (rules()->version)
        *version = MIN(*version, rules()->version | patch);
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *out)
{
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    instance_of(physical)->next.GetPhysicalDeviceProperties(physical, &all.properties);
    lower(&all);
    *out = all.properties;
}
HOOK(GetPhysicalDeviceProperties)

static void GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *out)
{
    EITHER(instance_of(physical), GetPhysicalDeviceProperties2, KHR)(physical, out);
    lower(out);
}
HOOK(GetPhysicalDeviceProperties2)
HOOK_AS(GetPhysicalDeviceProperties2KHR, GetPhysicalDeviceProperties2)

VkPhysicalDeviceLimits shown_limits(VkPhysicalDevice physical)
{
    VkPhysicalDeviceProperties properties;
    GetPhysicalDeviceProperties(physical, &properties);
    return properties.limits;
}
