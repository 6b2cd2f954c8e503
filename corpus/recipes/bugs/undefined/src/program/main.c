// A fault in an array of descriptors.
#include <corpus/cases.h>

static bool materials(bool bug)
{
    void *indexing = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                          .shaderStorageBufferArrayNonUniformIndexing = true);
    Gpu gpu = open_gpu(INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = indexing,
                            .features.shaderStorageBufferArrayDynamicIndexing = true), NULL);
    VkDescriptorSetLayoutBinding bindings[] = {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL},
                                               {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 3, VK_SHADER_STAGE_ALL}};
    Kernel kernel = with_pipeline(&gpu, make_layout(&gpu, 2, bindings, 0),
                                  make_stage(&gpu, bug ? "materials.bug" : "materials.twin",
                                             VK_SHADER_STAGE_COMPUTE_BIT));
    Buffer y = make_words(&gpu, 64, 0, 0);
    VkDescriptorBufferInfo buffers[4] = {whole(y)};
    for (uint32_t k = 0; k < 3; k++)
        buffers[1 + k] = whole(make_words(&gpu, 64, 1000 * k, 1));
    VkCommandBuffer commands = begin(&gpu);
    dispatch(commands, kernel, make_set(&gpu, kernel, 4, buffers), 1);
    finish(&gpu, commands);
    return WORDS_ARE(y.mapped, 64, 1000 * (i % 3) + i);
}

MAIN({"materials", materials})
