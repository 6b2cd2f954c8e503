// Barriers of all forms, and copies of images.
#include "rig.h"

#define TRANSFER_READ VK_ACCESS_TRANSFER_READ_BIT
#define TRANSFER_WRITE VK_ACCESS_TRANSFER_WRITE_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL

// One barrier makes the write available, and a second, chained to it, makes it visible.
static bool chain(bool bug)
{
    Rig r = make_rig();
    VkCommandBuffer commands = begun_with(&r, r.first);
    barrier(commands, COMPUTE, WRITE, TRANSFER, 0);
    barrier(commands, bug ? VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT : TRANSFER, 0, COMPUTE, READ);
    dispatch(commands, r.add, r.second, 1);
    return ends_right(&r, commands);
}

static bool no_access_masks(bool bug)
{
    Rig r = make_rig();
    VkCommandBuffer commands = begun_with(&r, r.first);
    barrier(commands, COMPUTE, bug ? 0 : WRITE, COMPUTE, READ);
    dispatch(commands, r.add, r.second, 1);
    return ends_right(&r, commands);
}

static bool second_form(bool bug)
{
    Rig r = make_rig();
    VkCommandBuffer commands = begun_with(&r, r.first);
    void *one = INFO(VkBufferMemoryBarrier2, BUFFER_MEMORY_BARRIER_2, .srcStageMask = COMPUTE, .dstStageMask = COMPUTE,
                     .srcAccessMask = VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT, .buffer = r.y.handle, .size = VK_WHOLE_SIZE,
                     .dstAccessMask = bug ? VK_ACCESS_2_UNIFORM_READ_BIT : VK_ACCESS_2_SHADER_STORAGE_READ_BIT);
    vkCmdPipelineBarrier2(
        commands, INFO(VkDependencyInfo, DEPENDENCY_INFO, .bufferMemoryBarrierCount = 1, .pBufferMemoryBarriers = one));
    dispatch(commands, r.add, r.second, 1);
    return ends_right(&r, commands);
}

// Two buffers lie in one memory object, one after the other or, in the bug, at the same place.
static bool aliases(bool bug)
{
    Rig r = make_rig();
    Buffer pool = make_words(&r.gpu, 128, 0, 0);
    VkBuffer other;
    VkBufferCreateInfo *info =
        INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = 256, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    MUST(vkCreateBuffer(r.gpu.device, info, NULL, &other));
    MUST(vkBindBufferMemory(r.gpu.device, other, pool.memory, bug ? 0 : 256));
    VkCommandBuffer commands = begun_with(&r, r.first);
    vkCmdUpdateBuffer(commands, other, 0, 256, r.x.mapped);
    vkCmdFillBuffer(commands, pool.handle, 0, 256, 7);
    finish(&r.gpu, commands);
    return WORDS_ARE(pool.mapped, 64, 7);
}

// Thousands of steps in one submission, each with a barrier for its own part. The bug leaves out one.
static bool long_pool(bool bug)
{
    enum { STEPS = 5000 };
    Rig r = make_rig();
    Buffer pool = make_words(&r.gpu, STEPS + 1, 7, 0);
    VkCommandBuffer commands = begun_with(&r, r.first);
    for (uint32_t i = 0; i < STEPS; i++) {
        vkCmdCopyBuffer(commands, pool.handle, pool.handle, 1, &(VkBufferCopy){4 * i, 4 * i + 4, 4});
        void *part = INFO(VkBufferMemoryBarrier, BUFFER_MEMORY_BARRIER, .srcAccessMask = TRANSFER_WRITE,
                          .dstAccessMask = TRANSFER_READ, .buffer = pool.handle, .offset = 4 * i + 4, .size = 4);
        vkCmdPipelineBarrier(commands, TRANSFER, TRANSFER, 0, 0, NULL, !(bug && i == 4500), part, 0, NULL);
    }
    finish(&r.gpu, commands);
    return WORDS_ARE(pool.mapped, STEPS + 1, 7);
}

static const VkImageSubresourceRange ALL = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
static const VkImageSubresourceLayers FIRST = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

// An image of 8 by 8 words. It is in the general layout for the copies that follow.
static VkImage make_image(const Rig *r, VkCommandBuffer commands)
{
    VkImage image;
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    VkImageCreateInfo *info = INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .usage = usage,
                                   .format = VK_FORMAT_R32_UINT, .extent = {8, 8, 1}, .mipLevels = 1, .arrayLayers = 1,
                                   .samples = 1);
    MUST(vkCreateImage(r->gpu.device, info, NULL, &image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(r->gpu.device, image, &needs);
    MUST(vkBindImageMemory(r->gpu.device, image, allocate(&r->gpu, needs, 0, NULL), 0));
    void *transition = INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .newLayout = GENERAL, .image = image,
                            .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT, .subresourceRange = ALL);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, TRANSFER, 0, 0, NULL, 0, NULL, 1, transition);
    return image;
}

// Rows of 4 texels go into rows of 8 words. A fill takes one gap between them or, in the bug, a word more.
static bool row_gaps(bool bug)
{
    Rig r = make_rig();
    VkCommandBuffer commands = begun_with(&r, r.first);
    VkImage image = make_image(&r, commands);
    vkCmdCopyBufferToImage(commands, r.x.handle, image, GENERAL, 1, &(VkBufferImageCopy){0, 0, 0, FIRST, {}, {8, 8, 1}});
    full_barrier(commands);
    vkCmdCopyImageToBuffer(commands, image, GENERAL, r.z.handle, 1, &(VkBufferImageCopy){0, 8, 0, FIRST, {}, {4, 8, 1}});
    vkCmdFillBuffer(commands, r.z.handle, 16, 16 + 4 * bug, 8);
    finish(&r.gpu, commands);
    return WORDS_ARE(r.z.mapped, 9, i < 4 ? i : 8);
}

static bool cleared_image(bool bug)
{
    Rig r = make_rig();
    VkCommandBuffer commands = begun_with(&r, r.first);
    VkImage image = make_image(&r, commands);
    vkCmdClearColorImage(commands, image, GENERAL, &(VkClearColorValue){.uint32 = {7}}, 1, &ALL);
    if (!bug)
        barrier(commands, TRANSFER, TRANSFER_WRITE, TRANSFER, TRANSFER_READ);
    vkCmdCopyImageToBuffer(commands, image, GENERAL, r.z.handle, 1, &(VkBufferImageCopy){0, 0, 0, FIRST, {}, {8, 8, 1}});
    finish(&r.gpu, commands);
    return WORDS_ARE(r.z.mapped, 64, 7);
}

// A copy makes the vertices of a draw.
static bool copied_vertices(bool bug)
{
    Rig r = make_rig();
    Buffer vertices = make_buffer(&r.gpu, 256, COHERENT, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    VkPipelineShaderStageCreateInfo stage = make_stage(&r.gpu, "point", VK_SHADER_STAGE_VERTEX_BIT);
    VkGraphicsPipelineCreateInfo *info =
        INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 1, .pStages = &stage,
             .layout = r.add.layout);
    info->pVertexInputState =
        INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
             .vertexBindingDescriptionCount = 1, .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){0, 4},
             .vertexAttributeDescriptionCount = 1,
             .pVertexAttributeDescriptions = &(VkVertexInputAttributeDescription){0, 0, VK_FORMAT_R32_UINT});
    info->pInputAssemblyState = INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                     .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    info->pRasterizationState = INFO(VkPipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                     .rasterizerDiscardEnable = 1, .lineWidth = 1);
    VkPipeline pipeline;
    MUST(vkCreateGraphicsPipelines(r.gpu.device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    VkCommandBuffer commands = begun_with(&r, r.first);
    vkCmdCopyBuffer(commands, r.x.handle, vertices.handle, 1, &(VkBufferCopy){0, 0, 256});
    if (!bug)
        barrier(commands, TRANSFER, TRANSFER_WRITE, VK_PIPELINE_STAGE_VERTEX_INPUT_BIT,
                VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT);
    vkCmdBeginRendering(commands, INFO(VkRenderingInfo, RENDERING_INFO, .renderArea.extent = {1, 1}, .layerCount = 1));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindVertexBuffers(commands, 0, 1, &vertices.handle, &(VkDeviceSize){0});
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    finish(&r.gpu, commands);
    return WORDS_ARE(vertices.mapped, 64, i);
}

MAIN({"chain", chain}, {"no-access-masks", no_access_masks}, {"second-form", second_form}, {"aliases", aliases},
     {"long-pool", long_pool}, {"row-gaps", row_gaps}, {"cleared-image", cleared_image},
     {"copied-vertices", copied_vertices})
