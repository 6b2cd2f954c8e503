// The two faults that the kernels runner cannot reach: one needs an array of descriptors, and the other a draw.
#include <corpus/cases.h>
#include <corpus/draw.h>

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

// A dispatch sums up the image, since the witness does not take a draw for proof.
static bool slope(bool bug)
{
    Gpu gpu = open_gpu(DRAWING, NULL);
    VkPipelineLayout layout = make_layout(&gpu, 0, NULL, 0).layout;
    Buffer pixels = draw(&gpu, begin(&gpu), make_drawing(&gpu, layout, "cover", bug ? "slope.bug" : "slope.twin"));
    Buffer rows = make_words(&gpu, SIDE, 0, 0);
    Kernel kernel = make_kernel(&gpu, "row-sums", 2);
    VkCommandBuffer commands = begin(&gpu);
    dispatch(commands, kernel, SET(&gpu, kernel, whole(pixels), whole(rows)), 1);
    finish(&gpu, commands);
    return WORDS_ARE(rows.mapped, SIDE, 7 * 3);
}

MAIN({"materials", materials}, {"slope", slope})
