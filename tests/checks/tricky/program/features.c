// Images, draws, and features that define what would otherwise be a fault.
#include "job.h"

// The input goes through a storage image. In the broken form nothing writes the image.
static bool storage_image(bool bug)
{
    Job job = start(false, NULL, NULL);
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_ALL};
    Kernel fill = with_pipeline(&job.gpu, make_layout(&job.gpu, 1, &binding, 0),
                                make_stage(&job.gpu, "texels", VK_SHADER_STAGE_COMPUTE_BIT));
    Image image = make_image(&job.gpu, job.commands, VK_IMAGE_USAGE_STORAGE_BIT);
    VkDescriptorSet set = make_set(&job.gpu, fill, 0, NULL);
    vkUpdateDescriptorSets(job.gpu.device, 1, INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set,
                           .descriptorCount = 1, .descriptorType = binding.descriptorType,
                           .pImageInfo = &(VkDescriptorImageInfo){0, image.view, VK_IMAGE_LAYOUT_GENERAL}), 0, NULL);
    dispatch(job.commands, fill, set, !bug);
    Buffer pixels = read_image(&job.gpu, job.commands, image);
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    job.commands = begin(&job.gpu);
    dispatch(job.commands, kernel, SET(&job.gpu, kernel, whole(pixels), whole(job.y)), 2);
    return end(job);
}

// A pipeline that is linked from libraries draws, and a dispatch reads the image.
static bool libraries(bool bug)
{
    void *linking = INFO(VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT,
                         PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, .graphicsPipelineLibrary = true);
    Job job = start(false, INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = linking,
                                .dynamicRendering = true, .shaderDemoteToHelperInvocation = true),
                    EXTENSIONS("VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library"));
    VkPipelineShaderStageCreateInfo stages[] = {
        make_stage(&job.gpu, "cover", VK_SHADER_STAGE_VERTEX_BIT),
        make_stage(&job.gpu, bug ? "edge.bug" : "edge.twin", VK_SHADER_STAGE_FRAGMENT_BIT)};
    VkPipelineLayout layout = make_layout(&job.gpu, 0, NULL, 0).layout;
    VkPipeline parts[2], linked;
    for (int k = 0; k < 2; k++) {
        VkGraphicsPipelineCreateInfo info = drawing_state();
        // The vertex input and the stages before rasterization, and then the fragment shader and its output.
        info.pNext = INFO(VkGraphicsPipelineLibraryCreateInfoEXT, GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                          .pNext = info.pNext, .flags = 3 << 2 * k);
        info.pDepthStencilState = INFO(VkPipelineDepthStencilStateCreateInfo, PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO);
        info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        info.stageCount = 1;
        info.pStages = &stages[k];
        info.layout = layout;
        MUST(vkCreateGraphicsPipelines(job.gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &parts[k]));
    }
    void *list = INFO(VkPipelineLibraryCreateInfoKHR, PIPELINE_LIBRARY_CREATE_INFO_KHR, .libraryCount = 2,
                      .pLibraries = parts, .pNext = drawing_state().pNext);
    MUST(vkCreateGraphicsPipelines(job.gpu.device, VK_NULL_HANDLE, 1, INFO(VkGraphicsPipelineCreateInfo,
         GRAPHICS_PIPELINE_CREATE_INFO, .pNext = list, .layout = layout), NULL, &linked));
    Buffer pixels = draw(&job.gpu, begin(&job.gpu), linked);
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    dispatch(job.commands, kernel, SET(&job.gpu, kernel, whole(pixels), whole(job.y)), 2);
    finish(&job.gpu, job.commands);
    return WORDS_ARE((uint32_t *)job.y.mapped + 3 * SIDE, 10, 3) && WORDS_ARE(job.y.mapped, 3 * SIDE, 1);
}

// Each fragment of a small triangle writes its own word. The helpers beyond the triangle's edge write nothing.
static bool fragment_stores(bool bug)
{
    Job job = start(false, INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = DRAWING,
                                .features.fragmentStoresAndAtomics = true), NULL);
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    Buffer marks = make_words(&job.gpu, 128, 0, 0);
    VkDescriptorSet set = SET(&job.gpu, kernel, whole(marks), whole(job.x));
    vkCmdBindDescriptorSets(job.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, kernel.layout, 0, 1, &set, 0, NULL);
    draw(&job.gpu, job.commands, make_drawing(&job.gpu, kernel.layout, "cover", bug ? "marks.bug" : "marks.twin"));
    job.commands = begin(&job.gpu);
    dispatch(job.commands, kernel, make_set(&job.gpu, kernel, 2, job.ranges), 2);
    return end(job) && WORDS_ARE(marks.mapped, 120, 1);
}

// Thousands of invocations read and write beyond their ranges, which robustness makes harmless.
static bool robust(bool bug)
{
    Job job = start(false, INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2,
                                .features.robustBufferAccess = !bug), NULL);
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    Buffer pool = make_buffer(&job.gpu, 4096, COHERENT, 0);
    memcpy(pool.mapped, job.x.mapped, job.x.size);
    job.y.mapped = (char *)pool.mapped + 1024;
    dispatch(job.commands, kernel, SET(&job.gpu, kernel, {pool.handle, 0, 512}, {pool.handle, 1024, 512}), 100);
    return end(job);
}

// An input that is a null descriptor reads as zeros.
static bool null_descriptor(bool bug)
{
    Job job = start(bug, INFO(VkPhysicalDeviceRobustness2FeaturesEXT, PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
                              .nullDescriptor = true), EXTENSIONS("VK_EXT_robustness2"));
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    dispatch(job.commands, kernel, SET(&job.gpu, kernel, bug ? job.ranges[0] : whole((Buffer){0}), whole(job.y)), 2);
    finish(&job.gpu, job.commands);
    return WORDS_ARE(job.y.mapped, 128, 1);
}

// The input was written through another buffer in the same memory.
static bool aliased_memory(bool bug)
{
    Job job = start(false, NULL, NULL);
    Buffer first = make_buffer(&job.gpu, 1024, 0, 0), second;
    MUST(vkCreateBuffer(job.gpu.device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = 512,
                                             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT), NULL, &second.handle));
    MUST(vkBindBufferMemory(job.gpu.device, second.handle, first.memory, 512));
    vkCmdCopyBuffer(job.commands, job.x.handle, first.handle, 1, &(VkBufferCopy){0, bug ? 0 : 512, 512});
    full_barrier(job.commands);
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    dispatch(job.commands, kernel, SET(&job.gpu, kernel, whole(second), whole(job.y)), 2);
    return end(job);
}

// Descriptors are chosen by an index that varies, but never among the invocations that use it together.
static bool uniform_index(bool bug)
{
    Job job = start(false, INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2,
                                .features.shaderStorageBufferArrayDynamicIndexing = true), NULL);
    VkDescriptorSetLayoutBinding bindings[] = {{0, STORAGE, 1, VK_SHADER_STAGE_ALL},
                                               {1, STORAGE, 2, VK_SHADER_STAGE_ALL}};
    Kernel kernel = with_pipeline(&job.gpu, make_layout(&job.gpu, 2, bindings, 0),
                                  make_stage(&job.gpu, bug ? "choose.bug" : "choose.twin",
                                             VK_SHADER_STAGE_COMPUTE_BIT));
    dispatch(job.commands, kernel, SET(&job.gpu, kernel, whole(job.y), whole(job.x), whole(job.x)), 2);
    return end(job);
}

MAIN({"storage-image", storage_image}, {"libraries", libraries}, {"fragment-stores", fragment_stores},
     {"robust", robust}, {"null-descriptor", null_descriptor}, {"aliased-memory", aliased_memory},
     {"uniform-index", uniform_index})
