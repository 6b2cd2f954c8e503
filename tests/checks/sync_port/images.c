// Shaders that use the second level of an image, which has 8 by 8 texels.
#include "rig.h"

#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define LEVEL (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 1, 1, 0, 1}

typedef struct {
    Rig r;
    VkImage image;
    Kernel paint, look;
    VkDescriptorSet set;
    VkCommandBuffer commands;
} Easel;

static void image_barrier(const Easel *e, VkPipelineStageFlags from, VkAccessFlags flushed, VkAccessFlags shown)
{
    void *barrier =
        INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .srcAccessMask = flushed, .dstAccessMask = shown,
             .oldLayout = flushed ? GENERAL : 0, .newLayout = GENERAL, .image = e->image, .subresourceRange = LEVEL);
    vkCmdPipelineBarrier(e->commands, from, COMPUTE | TRANSFER, 0, 0, NULL, 0, NULL, 1, barrier);
}

static Easel make_easel(void)
{
    Easel e = {make_rig()};
    Gpu *gpu = &e.r.gpu;
    VkImageUsageFlags usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    void *image = INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .extent = {16, 16, 1},
                       .format = VK_FORMAT_R32_SFLOAT, .mipLevels = 2, .arrayLayers = 1, .samples = 1, .usage = usage);
    MUST(vkCreateImage(gpu->device, image, NULL, &e.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, e.image, &needs);
    MUST(vkBindImageMemory(gpu->device, e.image, allocate(gpu, needs, 0, NULL), 0));
    VkDescriptorImageInfo seen = {.imageLayout = GENERAL};
    void *view = INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = e.image, .subresourceRange = LEVEL,
                      .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = VK_FORMAT_R32_SFLOAT);
    MUST(vkCreateImageView(gpu->device, view, NULL, &seen.imageView));
    MUST(vkCreateSampler(gpu->device, INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO), NULL, &seen.sampler));
    VkDescriptorSetLayoutBinding bindings[] = {{0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_ALL},
                                               {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL},
                                               {2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL}};
    VkDescriptorPoolSize sizes[3];
    for (int i = 0; i < 3; i++)
        sizes[i] = (VkDescriptorPoolSize){bindings[i].descriptorType, 1};
    void *pool = INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 3,
                      .pPoolSizes = sizes);
    MUST(vkCreateDescriptorPool(gpu->device, pool, NULL, &gpu->descriptor_pool));
    Kernel layout = make_layout(gpu, 3, bindings, 0);
    e.paint = with_pipeline(gpu, layout, make_stage(gpu, "paint", VK_SHADER_STAGE_COMPUTE_BIT));
    e.look = with_pipeline(gpu, layout, make_stage(gpu, "look", VK_SHADER_STAGE_COMPUTE_BIT));
    e.set = make_set(gpu, layout, 0, NULL);
    VkDescriptorBufferInfo z = whole(e.r.z);
    for (int i = 0; i < 3; i++) {
        void *write =
            INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = e.set, .dstBinding = i, .descriptorCount = 1,
                 .descriptorType = sizes[i].type, .pImageInfo = &seen, .pBufferInfo = &z);
        vkUpdateDescriptorSets(gpu->device, 1, write, 0, NULL);
    }
    e.commands = begin(gpu);
    image_barrier(&e, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, 0, VK_ACCESS_MEMORY_WRITE_BIT);
    return e;
}

static void paint(const Easel *e, int left, int step)
{
    push(e->commands, e->paint, (int[]){left, step}, 8);
    dispatch(e->commands, e->paint, e->set, 1);
}

static bool looks_right(const Easel *e, uint32_t factor)
{
    dispatch(e->commands, e->look, e->set, 1);
    finish(&e->r.gpu, e->commands);
    return WORDS_ARE(e->r.z.mapped, 64, factor * i);
}

// The odd and the even columns need no barrier between them.
static bool painted_image(bool bug)
{
    Easel e = make_easel();
    paint(&e, 0, 2), paint(&e, 1, 2);
    if (!bug)
        image_barrier(&e, COMPUTE, WRITE, READ);
    return looks_right(&e, 1);
}

// The twin's third tile lies outside the image.
static bool overlapping_tiles(bool bug)
{
    Easel e = make_easel();
    paint(&e, 0, 1), paint(&e, 4, 1), paint(&e, bug ? 7 : 8, 1);
    image_barrier(&e, COMPUTE, WRITE, READ);
    return looks_right(&e, 1);
}

static bool uploaded_image(bool bug)
{
    Easel e = make_easel();
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 1, 0, 1}, .imageExtent = {8, 8, 1}};
    vkCmdCopyBufferToImage(e.commands, e.r.y.handle, e.image, GENERAL, 1, &all);
    image_barrier(&e, TRANSFER, VK_ACCESS_TRANSFER_WRITE_BIT, bug ? VK_ACCESS_TRANSFER_READ_BIT : READ);
    return looks_right(&e, 0);
}

// In the bug, four invocations write each texel of the first column.
static bool one_texel(bool bug)
{
    Easel e = make_easel();
    paint(&e, 0, !bug);
    image_barrier(&e, COMPUTE, WRITE, WRITE);
    paint(&e, 0, 1), paint(&e, 4, 1);
    image_barrier(&e, COMPUTE, WRITE, READ);
    return looks_right(&e, 1);
}

static bool blank_half(bool bug)
{
    Easel e = make_easel();
    paint(&e, 0, 1), paint(&e, bug ? 8 : 4, 1);
    image_barrier(&e, COMPUTE, WRITE, READ);
    return looks_right(&e, 1);
}

MAIN({"painted-image", painted_image}, {"overlapping-tiles", overlapping_tiles}, {"uploaded-image", uploaded_image},
     {"one-texel", one_texel}, {"blank-half", blank_half})
