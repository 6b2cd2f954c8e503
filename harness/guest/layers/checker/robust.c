/* Keeps an access outside a buffer from reaching the process's own memory, so that the program lives to be told of it.
 * lavapipe does that unasked. The shaders are judged by the robustness that the program itself enabled. */
#include "checker.h"

static bool lacks(const void *next, VkStructureType type) { return !find_next(next, type); }

/* `features` must last until the device is made. The caller adds the extension. */
void contain_device(VkDeviceCreateInfo *info, VkPhysicalDevicePipelineRobustnessFeatures *features)
{
    *features = (VkPhysicalDevicePipelineRobustnessFeatures){
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES, (void *)info->pNext, VK_TRUE};
    if (lacks(info->pNext, features->sType) &&
        lacks(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES))
        info->pNext = features;
}

/* Returns what is to be freed once the pipeline is made. */
void *contain_stage(VkPipelineShaderStageCreateInfo *stage)
{
    VkPipelineRobustnessCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO, stage->pNext,
        .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS,
        .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS};
    return lacks(stage->pNext, info.sType) ? (void *)(stage->pNext = duplicate(&info, sizeof info)) : NULL;
}
