// What the scenes of submits.c share.
#pragma once

#include "gpu.h"

#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define TYPE(name) VK_DESCRIPTOR_TYPE_##name
#define BINDING(number, type, count, ...) {number, TYPE(type), count, VK_SHADER_STAGE_COMPUTE_BIT, __VA_ARGS__}
#define WRITE(set, number, type, count, ...) \
    *INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = number, .descriptorCount = count, \
          .descriptorType = TYPE(type), __VA_ARGS__)
#define FEATURES(version, ...) \
    INFO(VkPhysicalDeviceVulkan1##version##Features, PHYSICAL_DEVICE_VULKAN_1_##version##_FEATURES, __VA_ARGS__)
#define CALL(name) ((PFN_##name)vkGetDeviceProcAddr(gpu.device, #name))
#define NAMES(...) ((const char *[]){__VA_ARGS__, NULL})

static Gpu gpu;

// Its pool has room for every type of descriptor.
static void open_with(const void *features, const char *const *extensions, bool inline_blocks)
{
    gpu = open_gpu(features, extensions);
    VkDescriptorPoolSize sizes[11] = {[10] = {TYPE(INLINE_UNIFORM_BLOCK), 64}};
    for (int type = 0; type < 10; type++)
        sizes[type] = (VkDescriptorPoolSize){type, 16};
    const void *blocks = INFO(VkDescriptorPoolInlineUniformBlockCreateInfo,
                              DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, .maxInlineUniformBlockBindings = 4);
    MUST(vkCreateDescriptorPool(gpu.device,
                                INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
                                     .pNext = inline_blocks ? blocks : NULL, .maxSets = 16,
                                     .poolSizeCount = 10 + inline_blocks, .pPoolSizes = sizes),
                                NULL, &gpu.descriptor_pool));
}

// The words first, first + 1 and so on.
static Buffer counting(uint32_t count, uint32_t first, VkBufferUsageFlags usage)
{
    Buffer buffer = make_buffer(&gpu, 4 * count, COHERENT, usage);
    for (uint32_t i = 0; i < count; i++)
        ((uint32_t *)buffer.mapped)[i] = first + i;
    return buffer;
}

static VkPipelineShaderStageCreateInfo stage_of(const char *module)
{
    return make_stage(&gpu, module, VK_SHADER_STAGE_COMPUTE_BIT);
}

// For add.comp, with both of its push constants zero.
static void bind(VkCommandBuffer commands, Kernel kernel, VkDescriptorSet set)
{
    push(commands, kernel, (uint32_t[2]){0}, 8);
    if (kernel.pipeline)
        vkCmdBindPipeline(commands, COMPUTE, kernel.pipeline);
    if (set)
        vkCmdBindDescriptorSets(commands, COMPUTE, kernel.layout, 0, 1, &set, 0, NULL);
}

static VkDescriptorUpdateTemplate template_of(Kernel kernel, VkDescriptorUpdateTemplateType type,
                                              VkDescriptorUpdateTemplateEntry entry)
{
    VkDescriptorUpdateTemplate template;
    MUST(vkCreateDescriptorUpdateTemplate(
        gpu.device,
        INFO(VkDescriptorUpdateTemplateCreateInfo, DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
             .descriptorUpdateEntryCount = 1, .pDescriptorUpdateEntries = &entry, .templateType = type,
             .descriptorSetLayout = kernel.set_layout, .pipelineBindPoint = COMPUTE, .pipelineLayout = kernel.layout),
        NULL, &template));
    return template;
}

// Its words count up from `first`, through its levels in turn. It does not start at the start of its memory.
static VkImage make_image(VkCommandBuffer commands, VkImageCreateInfo info, uint32_t first)
{
    info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
    info.samples = 1;
    info.format = info.format ?: VK_FORMAT_R32_UINT;
    info.usage |= VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    VkImage image;
    MUST(vkCreateImage(gpu.device, &info, NULL, &image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu.device, image, &needs);
    needs.size += needs.alignment;
    MUST(vkBindImageMemory(gpu.device, image, allocate(&gpu, needs, 0, NULL), needs.alignment));
    VkImageMemoryBarrier *barrier =
        INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image,
             .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, info.mipLevels, 0, info.arrayLayers});
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
                         0, NULL, 1, barrier);
    Buffer source = counting(1024, first, 0);
    for (uint32_t level = 0, offset = 0; level < info.mipLevels; level++) {
        VkExtent3D extent = {info.extent.width >> level, info.extent.height >> level, info.extent.depth >> level ?: 1};
        VkBufferImageCopy all = {offset, .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, info.arrayLayers},
                                 .imageExtent = extent};
        vkCmdCopyBufferToImage(commands, source.handle, image, VK_IMAGE_LAYOUT_GENERAL, 1, &all);
        offset += 4 * extent.width * extent.height * extent.depth * info.arrayLayers;
    }
    full_barrier(commands);
    return image;
}

static VkDescriptorImageInfo view_of(VkImageViewCreateInfo info, VkSampler sampler)
{
    info.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO;
    info.format = info.format ?: VK_FORMAT_R32_UINT;
    info.subresourceRange.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT;
    info.subresourceRange.levelCount = VK_REMAINING_MIP_LEVELS;
    info.subresourceRange.layerCount = VK_REMAINING_ARRAY_LAYERS;
    VkDescriptorImageInfo view = {sampler, .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    MUST(vkCreateImageView(gpu.device, &info, NULL, &view.imageView));
    return view;
}

static VkSampler sampler_of(VkSamplerCreateInfo info)
{
    info.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
    VkSampler sampler;
    MUST(vkCreateSampler(gpu.device, &info, NULL, &sampler));
    return sampler;
}

static VkBufferView texels_of(Buffer buffer, VkDeviceSize offset, VkDeviceSize range)
{
    VkBufferView view;
    MUST(vkCreateBufferView(gpu.device,
                            INFO(VkBufferViewCreateInfo, BUFFER_VIEW_CREATE_INFO, .buffer = buffer.handle,
                                 .format = VK_FORMAT_R32_UINT, .offset = offset, .range = range),
                            NULL, &view));
    return view;
}
