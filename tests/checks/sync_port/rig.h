// What the cases share. A case's "bug" has a fault that the check `sync` must name, and its twin has none.
#pragma once

#include <corpus/cases.h>

#define COMPUTE VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
#define TRANSFER VK_PIPELINE_STAGE_TRANSFER_BIT
#define READ VK_ACCESS_SHADER_READ_BIT
#define WRITE VK_ACCESS_SHADER_WRITE_BIT

// Word i of x is i. `first` makes y of x, and `second` makes z of y, each by adding 1.
typedef struct {
    Gpu gpu;
    Kernel add;
    Buffer x, y, z;
    VkDescriptorSet first, second;
} Rig;

static inline Rig make_rig(void)
{
    void *newer = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .synchronization2 = 1,
                       .dynamicRendering = 1);
    void *features = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = newer,
                          .timelineSemaphore = 1);
    Rig r = {open_gpu(features, NULL)};
    r.add = make_kernel(&r.gpu, "add", 2);
    r.x = make_words(&r.gpu, 64, 0, 1), r.y = make_words(&r.gpu, 64, 0, 0), r.z = make_words(&r.gpu, 64, 0, 0);
    r.first = SET(&r.gpu, r.add, whole(r.x), whole(r.y));
    r.second = SET(&r.gpu, r.add, whole(r.y), whole(r.z));
    return r;
}

static inline VkCommandBuffer begun_with(const Rig *r, VkDescriptorSet set)
{
    VkCommandBuffer commands = begin(&r->gpu);
    dispatch(commands, r->add, set, 1);
    return commands;
}

static inline void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags flushed,
                           VkPipelineStageFlags to, VkAccessFlags shown)
{
    VkMemoryBarrier *all = INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = flushed, .dstAccessMask = shown);
    vkCmdPipelineBarrier(commands, from, to, 0, 1, all, 0, NULL, 0, NULL);
}

static inline bool ends_right(const Rig *r, VkCommandBuffer commands)
{
    finish(&r->gpu, commands);
    return WORDS_ARE(r->z.mapped, 64, i + 2);
}
