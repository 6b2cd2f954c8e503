// Cases for test_limits.py, which shows this program a small card.
#include "cases.h"

static VkResult try_device(Gpu *gpu, const void *features, const char *extension)
{
    VkDeviceQueueCreateInfo *queue =
        INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
    VkDeviceCreateInfo *info =
        INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features, .queueCreateInfoCount = 1,
             .pQueueCreateInfos = queue, .enabledExtensionCount = !!extension, .ppEnabledExtensionNames = &extension);
    return vkCreateDevice(gpu->adapter, info, NULL, &(VkDevice){0});
}

// In these three, the twin copes with the refusal.
static bool feature(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    void *half = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .shaderFloat16 = VK_TRUE);
    return try_device(&gpu, half, NULL) == (bug ? VK_SUCCESS : VK_ERROR_FEATURE_NOT_PRESENT);
}

static bool extension(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    return try_device(&gpu, NULL, "VK_KHR_shader_clock") == (bug ? VK_SUCCESS : VK_ERROR_EXTENSION_NOT_PRESENT);
}

static bool heap(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    Buffer first = make_buffer(&gpu, 3 << 20, COHERENT | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0);
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu.adapter, &memory);
    VkMemoryAllocateInfo *more = INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = 3 << 20,
                                      .memoryTypeIndex = memory.memoryTypeCount - 1);
    if (vkAllocateMemory(gpu.device, more, NULL, &(VkDeviceMemory){0}) == VK_SUCCESS || bug)
        return false;
    vkFreeMemory(gpu.device, first.memory, NULL);
    return vkAllocateMemory(gpu.device, more, NULL, &(VkDeviceMemory){0}) == VK_SUCCESS;
}

static bool make_image(uint32_t width, VkFormat format)
{
    Gpu gpu = open_gpu(NULL, NULL);
    VkImageCreateInfo *info =
        INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
             .extent = {width, 1, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = 1,
             .usage = VK_IMAGE_USAGE_STORAGE_BIT);
    return vkCreateImage(gpu.device, info, NULL, &(VkImage){0}) == VK_SUCCESS;
}

static bool image(bool bug) { return make_image(8192 + bug, VK_FORMAT_R32_UINT); }

static bool format(bool bug) { return make_image(1, bug ? VK_FORMAT_R16_UINT : VK_FORMAT_R32_UINT); }

static bool make_pipeline(const char *module, uint32_t size)
{
    Gpu gpu = open_gpu(NULL, NULL);
    VkPipelineShaderStageCreateInfo stage = make_stage(&gpu, module, VK_SHADER_STAGE_COMPUTE_BIT);
    VkSpecializationMapEntry second_word = {.constantID = 3, .offset = 4, .size = 4};
    stage.pSpecializationInfo = &(VkSpecializationInfo){1, &second_word, 8, (uint32_t[]){0, size}};
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, 0};
    return with_pipeline(&gpu, make_layout(&gpu, 1, &binding, 0), stage).pipeline;
}

static bool declared(bool bug) { return make_pipeline("declared", 2048 + bug); }

static bool ambiguous(bool bug) { return make_pipeline("ambiguous", 2048 + bug); }

static bool group(bool bug) { return make_pipeline("group", 256 + bug); }

static bool subgroup(bool bug) { return make_pipeline(bug ? "sum" : "group", 1); }

// An error that has nothing to do with the profile.
static bool unrelated(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    VkBufferCreateInfo *info = INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = 4, .usage = !bug);
    return vkCreateBuffer(gpu.device, info, NULL, &(VkBuffer){0}) == VK_SUCCESS;
}

MAIN({"feature", feature}, {"extension", extension}, {"heap", heap}, {"image", image}, {"format", format},
     {"declared", declared}, {"ambiguous", ambiguous}, {"group", group}, {"subgroup", subgroup},
     {"unrelated", unrelated})
