/* What can be done with each format, and how large its images can be. */
#include "profile.h"

/* A profile knows nothing of the bits that only VkFormatFeatureFlags2 has. */
#define NEWER_BITS (~(VkFormatFeatureFlags2)0x7fffffff)

static VkFormatProperties offered(VkFormat format)
{
    EACH(each, rules()->formats)
        if (each->format == format)
            return each->features;
    VkFormatFeatureFlags all = rules()->formats.length ? 0 : ~0u;
    return (VkFormatProperties){all, all, all};
}

static void mask(VkFormat format, VkFormatProperties *out)
{
    VkFormatProperties allowed = offered(format);
    out->linearTilingFeatures &= allowed.linearTilingFeatures;
    out->optimalTilingFeatures &= allowed.optimalTilingFeatures;
    out->bufferFeatures &= allowed.bufferFeatures;
}

static VkFormatFeatureFlags2 widened(VkFormatFeatureFlags allowed) { return allowed ? allowed | NEWER_BITS : 0; }

static void GetPhysicalDeviceFormatProperties(VkPhysicalDevice physical, VkFormat format, VkFormatProperties *out)
{
    instance_of(physical)->next.GetPhysicalDeviceFormatProperties(physical, format, out);
    mask(format, out);
}
HOOK(GetPhysicalDeviceFormatProperties)

static void GetPhysicalDeviceFormatProperties2(VkPhysicalDevice physical, VkFormat format, VkFormatProperties2 *out)
{
    EITHER(instance_of(physical), GetPhysicalDeviceFormatProperties2, KHR)(physical, format, out);
    mask(format, &out->formatProperties);
    VkFormatProperties3 *wide = (void *)find_next(out->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3);
    if (wide) {
        VkFormatProperties allowed = offered(format);
        wide->linearTilingFeatures &= widened(allowed.linearTilingFeatures);
        wide->optimalTilingFeatures &= widened(allowed.optimalTilingFeatures);
        wide->bufferFeatures &= widened(allowed.bufferFeatures);
    }
}
HOOK(GetPhysicalDeviceFormatProperties2)
HOOK_AS(GetPhysicalDeviceFormatProperties2KHR, GetPhysicalDeviceFormatProperties2)

static bool is_offered(const VkPhysicalDeviceImageFormatInfo2 *image)
{
    static const uint32_t NEEDS[][2] = {
        {VK_IMAGE_USAGE_SAMPLED_BIT, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT},
        {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT},
        {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT},
        {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT},
    };
    if (image->tiling != VK_IMAGE_TILING_LINEAR && image->tiling != VK_IMAGE_TILING_OPTIMAL)
        return true;
    VkFormatProperties both = offered(image->format);
    uint32_t has = image->tiling == VK_IMAGE_TILING_LINEAR ? both.linearTilingFeatures : both.optimalTilingFeatures;
    for (size_t i = 0; i < COUNT(NEEDS) && !(image->flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT); i++)
        if (image->usage & NEEDS[i][0] && !(has & NEEDS[i][1]))
            return false;
    return has;
}

static VkResult bounded(VkResult result, VkPhysicalDevice physical, const VkPhysicalDeviceImageFormatInfo2 *image,
                        VkImageFormatProperties *out)
{
    if (result != VK_SUCCESS)
        return result;
    if (!is_offered(image)) {
        *out = (VkImageFormatProperties){0};
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    }
    VkPhysicalDeviceLimits limits = shown_limits(physical);
    uint32_t most = image->type == VK_IMAGE_TYPE_1D                      ? limits.maxImageDimension1D
                    : image->type == VK_IMAGE_TYPE_3D                    ? limits.maxImageDimension3D
                    : image->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT ? limits.maxImageDimensionCube
                                                                         : limits.maxImageDimension2D;
    VkExtent3D *extent = &out->maxExtent;
    *extent = (VkExtent3D){MIN(extent->width, most), MIN(extent->height, most), MIN(extent->depth, most)};
    out->maxMipLevels = MIN(out->maxMipLevels, 32u - __builtin_clz(most | 1));
    out->maxArrayLayers = MIN(out->maxArrayLayers, limits.maxImageArrayLayers);
    return result;
}

static VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice physical, VkFormat format, VkImageType type,
                                                       VkImageTiling tiling, VkImageUsageFlags usage,
                                                       VkImageCreateFlags flags, VkImageFormatProperties *out)
{
    VkPhysicalDeviceImageFormatInfo2 image = {
        .format = format, .type = type, .tiling = tiling, .usage = usage, .flags = flags};
    VkuInstanceDispatchTable *next = &instance_of(physical)->next;
    VkResult result = next->GetPhysicalDeviceImageFormatProperties(physical, format, type, tiling, usage, flags, out);
    return bounded(result, physical, &image, out);
}
HOOK(GetPhysicalDeviceImageFormatProperties)

static VkResult GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice physical,
                                                        const VkPhysicalDeviceImageFormatInfo2 *image,
                                                        VkImageFormatProperties2 *out)
{
    VkResult result = EITHER(instance_of(physical), GetPhysicalDeviceImageFormatProperties2, KHR)(physical, image, out);
    return bounded(result, physical, image, &out->imageFormatProperties);
}
HOOK(GetPhysicalDeviceImageFormatProperties2)
HOOK_AS(GetPhysicalDeviceImageFormatProperties2KHR, GetPhysicalDeviceImageFormatProperties2)
