/* Samplers. */
#include "recorder.h"

#include <float.h>
#include <math.h>
#include <vulkan/vk_enum_string_helper.h>

typedef struct {
    VkSamplerCreateInfo info;
    bool reduces;
} Sampler;

static VkResult CreateSampler(VkDevice handle, const VkSamplerCreateInfo *info, const VkAllocationCallbacks *memory,
                              VkSampler *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateSampler(handle, info, memory, out);
    const VkSamplerReductionModeCreateInfo *reduction =
        find_next(info->pNext, VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO);
    Sampler sampler = {*info, reduction && reduction->reductionMode != VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE};
    if (result == VK_SUCCESS)
        KEEP(SAMPLER, *out, sampler);
    return result;
}
HOOK(CreateSampler)
FORGET_ON(DestroySampler, Sampler, SAMPLER)

/* JSON has no infinity. */
static double finite_of(float value) { return fmaxf(fminf(value, FLT_MAX), -FLT_MAX); }

#define FILTER(value) UNPREFIXED(VkFilter, value, "VK_FILTER_")
#define ADDRESS(value) UNPREFIXED(VkSamplerAddressMode, value, "VK_SAMPLER_ADDRESS_MODE_")

void print_sampler(Device *device, VkSampler handle)
{
    const Sampler *sampler = KEPT(SAMPLER, handle);
    if (!sampler)
        return;
    const VkSamplerCreateInfo *info = &sampler->info;
    if (sampler->reduces || info->borderColor > VK_BORDER_COLOR_INT_OPAQUE_WHITE)
        entry_problem(device, "it binds a sampler with a reduction mode or a custom border, which is not captured");
    FILE *text = device->own->entry.text;
    fprintf(text, ",\"sampler\":{\"mag_filter\":\"%s\",\"min_filter\":\"%s\",\"mipmap\":\"%s\",",
            FILTER(info->magFilter), FILTER(info->minFilter),
            UNPREFIXED(VkSamplerMipmapMode, info->mipmapMode, "VK_SAMPLER_MIPMAP_MODE_"));
    fprintf(text, "\"address\":[\"%s\",\"%s\",\"%s\"],\"border\":\"%s\",", ADDRESS(info->addressModeU),
            ADDRESS(info->addressModeV), ADDRESS(info->addressModeW),
            UNPREFIXED(VkBorderColor, info->borderColor, "VK_BORDER_COLOR_"));
    if (info->compareEnable)
        fprintf(text, "\"compare\":\"%s\",", UNPREFIXED(VkCompareOp, info->compareOp, "VK_COMPARE_OP_"));
    if (info->anisotropyEnable)
        fprintf(text, "\"anisotropy\":%.9g,", finite_of(info->maxAnisotropy));
    fprintf(text, "\"unnormalized\":%s,\"lod_bias\":%.9g,\"min_lod\":%.9g,\"max_lod\":%.9g}",
            info->unnormalizedCoordinates ? "true" : "false", finite_of(info->mipLodBias), finite_of(info->minLod),
            finite_of(info->maxLod));
}
