// Pipelines that ask different things of their subgroups. Each shader writes 1 into a word where all is well.
#include "cases.h"
#include "draw.h"

enum { WORDS = 128, FULL = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT };

static bool run(const char *module, VkPipelineShaderStageCreateFlags flags, bool require_usual)
{
    Gpu gpu = open_gpu(INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = true,
                            .subgroupSizeControl = true, .computeFullSubgroups = true),
                       NULL);
    VkPhysicalDeviceVulkan13Properties *range =
        INFO(VkPhysicalDeviceVulkan13Properties, PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
    VkPhysicalDeviceSubgroupProperties *told =
        INFO(VkPhysicalDeviceSubgroupProperties, PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, .pNext = range);
    vkGetPhysicalDeviceProperties2(gpu.adapter,
                                   INFO(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, .pNext = told));
    uint32_t size = require_usual ? 8 : told->subgroupSize;
    if (size < range->minSubgroupSize || size > range->maxSubgroupSize)
        return false;

    VkPipelineShaderStageCreateInfo stage = make_stage(&gpu, module, VK_SHADER_STAGE_COMPUTE_BIT);
    const void *required = INFO(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo,
                                PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
                                .requiredSubgroupSize = size);
    stage.flags = flags;
    stage.pNext = require_usual ? required : NULL;
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, 0};
    Kernel kernel = with_pipeline(&gpu, make_layout(&gpu, 1, &binding, 0), stage);
    Buffer y = make_words(&gpu, WORDS, 0, 0);
    VkCommandBuffer commands = begin(&gpu);
    push(commands, kernel, &size, sizeof size);
    dispatch(commands, kernel, SET(&gpu, kernel, whole(y)), 1);
    finish(&gpu, commands);
    return WORDS_ARE(y.mapped, WORDS, 1);
}

static bool flag(bool bug) { return run("dense", bug ? 0 : FULL, false); }
static bool version(bool bug) { return run(bug ? "dense" : "modern", 0, false); }
static bool required(bool bug) { return run("eight", 0, !bug); }
static bool told(bool bug) { return run(bug ? "turns" : "told", 0, false) && (bug || run("rounds", 0, false)); }

static bool stages(bool bug)
{
    Gpu gpu = open_gpu(DRAWING, NULL);
    VkPipeline pipeline = make_drawing(&gpu, make_layout(&gpu, 0, NULL, 0).layout, bug ? "sized" : "cover", "voting");
    Buffer pixels = draw(&gpu, begin(&gpu), pipeline);
    return WORDS_ARE(pixels.mapped, SIDE * SIDE, 1);
}

MAIN({"flag", flag}, {"version", version}, {"required", required}, {"told", told}, {"stages", stages})
