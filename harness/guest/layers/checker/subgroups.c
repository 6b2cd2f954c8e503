/* In a second run of the check `subgroups`, the device reports the size that the instrumented modules have.
 * guest/protocol/subgroups.py describes the setting. */
#include "subgroups.h"

typedef struct {
    uint32_t size, usual;
} Setting;

static bool is_varied(Setting *setting)
{
    const char *variation = getenv("HARNESS_VARIATION") ?: "";
    return sscanf(variation, "subgroups:%" SCNu32 "/%*u/%*u/%" SCNu32, &setting->size, &setting->usual) == 2;
}

const char *subgroup_demands(const void **next, bool full, char words[32])
{
    if (!is_varied(&(Setting){0}))
        return "";
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required =
        find_next(*next, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    if (!required)
        return full ? ",full" : "";
    if (*next == required) /* further on it does no harm: both drivers keep to their one size */
        *next = required->pNext;
    snprintf(words, 32, ",full,size-%" PRIu32, required->requiredSubgroupSize);
    return words;
}

/* The usual size stays in the range, so a program that required it in the first run can do so again. */
static void set_range(Setting setting, uint32_t *least, uint32_t *most)
{
    *least = MIN(setting.size, setting.usual);
    *most = MAX(setting.size, setting.usual);
}

static void GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    EITHER(instance_of(physical), GetPhysicalDeviceProperties2, KHR)(physical, properties);
    Setting setting;
    if (!is_varied(&setting))
        return;
    for (VkBaseOutStructure *item = properties->pNext; item; item = item->pNext)
        if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)
            ((VkPhysicalDeviceSubgroupProperties *)item)->subgroupSize = setting.size;
        else if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)
            ((VkPhysicalDeviceVulkan11Properties *)item)->subgroupSize = setting.size;
        else if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES) {
            VkPhysicalDeviceSubgroupSizeControlProperties *control = (void *)item;
            set_range(setting, &control->minSubgroupSize, &control->maxSubgroupSize);
        } else if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES) {
            VkPhysicalDeviceVulkan13Properties *core = (void *)item;
            set_range(setting, &core->minSubgroupSize, &core->maxSubgroupSize);
        }
}
HOOK(GetPhysicalDeviceProperties2)
HOOK_AS(GetPhysicalDeviceProperties2KHR, GetPhysicalDeviceProperties2)
