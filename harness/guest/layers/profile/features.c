/* Features and extensions. */
#include "profile.h"

static void hide(VkPhysicalDeviceFeatures2 *all)
{
    for (VkBaseOutStructure *each = (void *)all; each; each = each->pNext)
        EACH(feature, rules()->hidden)
            if (feature->structure == each->sType)
                *(VkBool32 *)((char *)each + feature->offset) = VK_FALSE;
}

static void GetPhysicalDeviceFeatures(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *out)
{
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    instance_of(physical)->next.GetPhysicalDeviceFeatures(physical, &all.features);
    hide(&all);
    *out = all.features;
}
HOOK(GetPhysicalDeviceFeatures)

static void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *out)
{
    EITHER(instance_of(physical), GetPhysicalDeviceFeatures2, KHR)(physical, out);
    hide(out);
}
HOOK(GetPhysicalDeviceFeatures2)
HOOK_AS(GetPhysicalDeviceFeatures2KHR, GetPhysicalDeviceFeatures2)

const char *hidden_feature(const VkDeviceCreateInfo *info)
{
    VkPhysicalDeviceFeatures2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = (void *)info->pNext};
    if (info->pEnabledFeatures)
        all.features = *info->pEnabledFeatures;
    for (const VkBaseInStructure *each = (void *)&all; each; each = each->pNext)
        EACH(feature, rules()->hidden)
            if (feature->structure == each->sType && *(const VkBool32 *)((const char *)each + feature->offset))
                return feature->name;
    return NULL;
}

bool offers_extension(const char *name)
{
    EACH(offered, rules()->extensions)
        if (!strcmp(*offered, name))
            return true;
    return !rules()->lists_extensions;
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                                   VkExtensionProperties *out)
{
    PFN_vkEnumerateDeviceExtensionProperties next = instance_of(physical)->next.EnumerateDeviceExtensionProperties;
    if (layer && *layer)
        return next(physical, layer, count, out);
    uint32_t length = 0, kept = 0;
    VkResult result = next(physical, NULL, &length, NULL);
    VkExtensionProperties *all = allocate(NULL, length * sizeof *all);
    if (result == VK_SUCCESS)
        result = next(physical, NULL, &length, all);
    for (uint32_t i = 0; result >= VK_SUCCESS && i < length; i++)
        if (offers_extension(all[i].extensionName))
            all[kept++] = all[i];
    if (out && *count < kept)
        result = VK_INCOMPLETE;
    else
        *count = kept;
    if (out)
        memcpy(out, all, *count * sizeof *all);
    free(all);
    return result;
}
HOOK(EnumerateDeviceExtensionProperties)
