// Draws one triangle into a small image of 32-bit words, and reads the image back.
#pragma once

#include "gpu.h"

#ifndef SIDE
#define SIDE 16
#endif
#ifndef PIXEL_FORMAT
#define PIXEL_FORMAT VK_FORMAT_R32_UINT
#endif
// The features to open the device with.
#define DRAWING INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .dynamicRendering = true)
// The same, for shaders that write to memory.
#define DRAWING_WITH_STORES                                                                                            \
    INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = DRAWING,                                      \
         .features = {.fragmentStoresAndAtomics = true, .vertexPipelineStoresAndAtomics = true})
#define TEXTURE (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

typedef struct {
    VkImage handle;
    VkImageView view;
} Image;

// Also records its change to the general layout.
static inline Image make_image_of(const Gpu *gpu, VkCommandBuffer commands, VkFormat format, VkImageAspectFlags aspect,
                                  VkImageUsageFlags usage)
{
    Image image;
    VkImageCreateInfo *info = INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                                   .format = format, .extent = {SIDE, SIDE, 1}, .mipLevels = 1, .arrayLayers = 1,
                                   .samples = 1, .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    MUST(vkCreateImage(gpu->device, info, NULL, &image.handle));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, image.handle, &needs);
    MUST(vkBindImageMemory(gpu->device, image.handle, allocate(gpu, needs, 0, NULL), 0));
    VkImageSubresourceRange all = {aspect, 0, 1, 0, 1};
    VkImageViewCreateInfo *view = INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image.handle,
                                       .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                       .subresourceRange = all);
    MUST(vkCreateImageView(gpu->device, view, NULL, &image.view));
    VkImageMemoryBarrier *barrier =
        INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image.handle,
             .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT, .subresourceRange = all);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0,
                         NULL, 1, barrier);
    return image;
}

static inline Image make_image(const Gpu *gpu, VkCommandBuffer commands, VkImageUsageFlags usage)
{
    return make_image_of(gpu, commands, PIXEL_FORMAT, VK_IMAGE_ASPECT_COLOR_BIT, usage);
}

// Finishes the commands, and gives the image's pixels as they then are.
static inline Buffer read_image(const Gpu *gpu, VkCommandBuffer commands, Image image)
{
    Buffer pixels = make_buffer(gpu, 4 * SIDE * SIDE, COHERENT, 0);
    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {SIDE, SIDE, 1}};
    full_barrier(commands);
    vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, pixels.handle, 1, &copy);
    finish(gpu, commands);
    return pixels;
}

// All of a pipeline's state but its stages and its layout.
static inline VkGraphicsPipelineCreateInfo drawing_state(void)
{
    static const VkFormat format = PIXEL_FORMAT;
    static const VkViewport viewport = {0, 0, SIDE, SIDE, 0, 1};
    static const VkRect2D scissor = {.extent = {SIDE, SIDE}};
    static const VkPipelineColorBlendAttachmentState opaque = {.colorWriteMask = 0xf};
    static VkPipelineRenderingCreateInfo target; // not const: the validation layer writes to it for a library
    target = (VkPipelineRenderingCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format};
    static const VkPipelineVertexInputStateCreateInfo input = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    static const VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    static const VkPipelineViewportStateCreateInfo view = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .pViewports = &viewport,
        .scissorCount = 1, .pScissors = &scissor};
    static const VkPipelineRasterizationStateCreateInfo raster = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    static const VkPipelineMultisampleStateCreateInfo samples = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1};
    static const VkPipelineColorBlendStateCreateInfo blend = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, .pAttachments = &opaque};
    return *INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, .pNext = &target,
                 .pVertexInputState = &input, .pInputAssemblyState = &assembly, .pViewportState = &view,
                 .pRasterizationState = &raster, .pMultisampleState = &samples, .pColorBlendState = &blend);
}

static inline VkPipeline make_drawing_with(const Gpu *gpu, VkGraphicsPipelineCreateInfo info, VkPipelineLayout layout,
                                           const char *vertex, const char *fragment)
{
    VkPipelineShaderStageCreateInfo stages[] = {make_stage(gpu, vertex, VK_SHADER_STAGE_VERTEX_BIT),
                                                make_stage(gpu, fragment, VK_SHADER_STAGE_FRAGMENT_BIT)};
    info.stageCount = COUNT(stages);
    info.pStages = stages;
    info.layout = layout;
    VkPipeline pipeline;
    MUST(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

static inline VkPipeline make_drawing(const Gpu *gpu, VkPipelineLayout layout, const char *vertex, const char *fragment)
{
    return make_drawing_with(gpu, drawing_state(), layout, vertex, fragment);
}

static inline void bind_for_drawing(VkCommandBuffer commands, Kernel kernel, VkDescriptorSet set)
{
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, kernel.layout, 0, 1, &set, 0, NULL);
}

// Binds the view as the texture at binding 0, and gives the layout for the pipeline.
static inline VkPipelineLayout bind_texture(const Gpu *gpu, VkCommandBuffer commands, VkImageView view)
{
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL};
    Kernel kernel = make_layout(gpu, 1, &binding, 0);
    VkDescriptorImageInfo texture = {.imageView = view, .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    MUST(vkCreateSampler(gpu->device, INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO), NULL, &texture.sampler));
    VkDescriptorSet set = make_set(gpu, kernel, 0, NULL);
    VkWriteDescriptorSet *write = INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 1,
                                       .descriptorType = binding.descriptorType, .pImageInfo = &texture);
    vkUpdateDescriptorSets(gpu->device, 1, write, 0, NULL);
    bind_for_drawing(commands, kernel, set);
    return kernel.layout;
}

static inline void begin_rendering(VkCommandBuffer commands, Image image, VkAttachmentLoadOp load)
{
    VkRenderingAttachmentInfo *target = INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, .loadOp = load,
                                             .imageView = image.view, .imageLayout = VK_IMAGE_LAYOUT_GENERAL);
    vkCmdBeginRendering(commands, INFO(VkRenderingInfo, RENDERING_INFO, .renderArea.extent = {SIDE, SIDE},
                                       .layerCount = 1, .colorAttachmentCount = 1, .pColorAttachments = target));
}

static inline void draw_into(VkCommandBuffer commands, Image image, VkAttachmentLoadOp load, VkPipeline pipeline)
{
    begin_rendering(commands, image, load);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
}

// Finishes the commands, and gives the pixels.
static inline Buffer draw(const Gpu *gpu, VkCommandBuffer commands, VkPipeline pipeline)
{
    Image image = make_image(gpu, commands, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    draw_into(commands, image, VK_ATTACHMENT_LOAD_OP_CLEAR, pipeline);
    return read_image(gpu, commands, image);
}
