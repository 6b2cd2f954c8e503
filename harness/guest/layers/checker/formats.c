/* Formats, from Khronos's tables. */
#include "formats.h"

/* The header is written for C++, in which an inline function needs no other definition. It also
 * defines a constant, so only one file may include it. */
#define inline static inline
#include <vulkan/utility/vk_format_utils.h>
#undef inline

uint32_t format_size(VkFormat format) { return vkuFormatElementSize(format); }

uint32_t format_block(VkFormat format, VkImageAspectFlags aspect, VkExtent3D *extent)
{
    if (vkuFormatIsMultiplane(format))
        format = vkuFindMultiplaneCompatibleFormat(format, aspect);
    *extent = vkuFormatTexelBlockExtent(format);
    return aspect & VK_IMAGE_ASPECT_STENCIL_BIT ? 1
           : aspect & VK_IMAGE_ASPECT_DEPTH_BIT ? (vkuFormatDepthSize(format) == 16 ? 2 : 4)
                                                : vkuFormatElementSize(format);
}

Components format_components(VkFormat format)
{
    return vkuFormatHasRed(format) | vkuFormatHasGreen(format) << 1 | vkuFormatHasBlue(format) << 2 |
           vkuFormatHasAlpha(format) << 3;
}

/* The colour that gives a texel the bytes of unwritten memory, in the formats for which a shader knows those. */
bool format_poison(VkFormat format, VkClearColorValue *colour)
{
    const uint32_t widened_half = 0x7f800000 | (POISON & 0x3ff) << 13;
    const float low = (POISON & 0xff) / 255.f, high = (POISON >> 8 & 0xff) / 255.f;
    const float low_decoded = 0.78354f, high_decoded = 0.21223f; /* those two, from sRGB */
    if (vkuFormatIs32bit(format))
        *colour = (VkClearColorValue){.uint32 = {POISON, POISON, POISON, POISON}};
    else if (vkuFormatIs16bit(format) && vkuFormatIsSFLOAT(format))
        *colour = (VkClearColorValue){.uint32 = {widened_half, widened_half, widened_half, widened_half}};
    else if (format == VK_FORMAT_R8G8B8A8_UNORM || format == VK_FORMAT_B8G8R8A8_UNORM)
        *colour = (VkClearColorValue){{low, high, low, high}};
    else if (format == VK_FORMAT_R8G8B8A8_SRGB || format == VK_FORMAT_B8G8R8A8_SRGB)
        *colour = (VkClearColorValue){{low_decoded, high_decoded, low_decoded, high}};
    else
        return false;
    return true;
}
