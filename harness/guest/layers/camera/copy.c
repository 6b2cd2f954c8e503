/* Copies the images of a present into the host's memory, once they are drawn. */
#include "camera.h"

/* The header's functions are only `inline`, which in C defines none that the compiler chooses to call. */
#define inline static __inline__
#include <vulkan/utility/vk_format_utils.h>
#undef inline

enum { MOST_PIXELS = 1 << 24 }; /* as in guest/protocol/pictures.py */

static bool make_buffer(Device *device, Copy *copy)
{
    const VkuDeviceDispatchTable *vk = &device->next;
    VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = copy->size,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (vk->CreateBuffer(device->handle, &buffer, NULL, &copy->buffer))
        return false;
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(device->handle, copy->buffer, &needs);
    VkPhysicalDeviceMemoryProperties types;
    device->instance->next.GetPhysicalDeviceMemoryProperties(device->physical, &types);
    const VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type = 0; /* Vulkan promises one for every buffer */
    while (!(needs.memoryTypeBits >> type & 1) || (types.memoryTypes[type].propertyFlags & wanted) != wanted)
        type++;
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, type};
    return !vk->AllocateMemory(device->handle, &memory, NULL, &copy->memory) &&
           !vk->BindBufferMemory(device->handle, copy->buffer, copy->memory, 0) &&
           !vk->MapMemory(device->handle, copy->memory, 0, VK_WHOLE_SIZE, 0, &copy->texels);
}

void copy_free(Device *device, Copy *copy)
{
    device->next.DestroyBuffer(device->handle, copy->buffer, NULL);
    device->next.FreeMemory(device->handle, copy->memory, NULL);
}

static VkImage image_of(Device *device, VkSwapchainKHR swapchain, uint32_t index)
{
    uint32_t count = index + 1;
    VkImage *images = allocate(NULL, count * sizeof *images);
    device->next.GetSwapchainImagesKHR(device->handle, swapchain, &count, images);
    VkImage image = images[index];
    free(images);
    return image;
}

static void change_layout(Device *device, VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to)
{
    VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    VkImageMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    device->next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0,
                                    NULL, 1, &barrier);
}

/* The result is why it cannot be done. */
static const char *record(Device *device, VkCommandBuffer commands, VkSwapchainKHR handle, uint32_t index, Copy *copy)
{
    const Swapchain *swapchain = swapchain_of(device, handle);
    VkExtent2D extent = swapchain->extent;
    if (swapchain->problem)
        return swapchain->problem;
    if ((uint64_t)extent.width * extent.height > MOST_PIXELS)
        return "it has more than 16,777,216 pixels";
    copy->size = (size_t)extent.width * extent.height * vkuFormatElementSize(swapchain->format);
    if (!copy->size || !make_buffer(device, copy))
        return "the driver gave no buffer to copy it into";
    VkImage image = image_of(device, handle, index);
    bool shared = swapchain->layout == VK_IMAGE_LAYOUT_SHARED_PRESENT_KHR;
    VkImageLayout source = shared ? swapchain->layout : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    VkBufferImageCopy whole = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageExtent = {extent.width, extent.height, 1}};
    change_layout(device, commands, image, swapchain->layout, source);
    device->next.CmdCopyImageToBuffer(commands, image, source, copy->buffer, 1, &whole);
    change_layout(device, commands, image, source, swapchain->layout);
    return NULL;
}

static bool can_copy(Device *device, uint32_t family)
{
    uint32_t count = family + 1;
    VkQueueFamilyProperties *families = allocate(NULL, count * sizeof *families);
    device->instance->next.GetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    bool can = families[family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT);
    free(families);
    return can;
}

static bool begin(Device *device, uint32_t family, VkCommandPool *pool, VkCommandBuffer *commands)
{
    const VkuDeviceDispatchTable *vk = &device->next;
    VkCommandPoolCreateInfo of_family = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family};
    if (!can_copy(device, family) || vk->CreateCommandPool(device->handle, &of_family, NULL, pool))
        return false;
    VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = *pool,
                                       .commandBufferCount = 1};
    VkCommandBufferBeginInfo start = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    return !vk->AllocateCommandBuffers(device->handle, &one, commands) && !device->adopt(device->handle, *commands) &&
           !vk->BeginCommandBuffer(*commands, &start);
}

/* The copy waits for the present's semaphores in its place. */
static bool submit(Device *device, VkQueue queue, const VkPresentInfoKHR *info, VkCommandBuffer commands)
{
    VkPipelineStageFlags *stages = allocate(NULL, info->waitSemaphoreCount * sizeof *stages);
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo work = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = info->waitSemaphoreCount,
        .pWaitSemaphores = info->pWaitSemaphores,
        .pWaitDstStageMask = stages,
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
    };
    bool submitted = !device->next.EndCommandBuffer(commands) && !device->next.QueueSubmit(queue, 1, &work, NULL);
    free(stages);
    return submitted;
}

bool copy_images(Device *device, VkQueue queue, const VkPresentInfoKHR *info, Copy *copies)
{
    VkCommandPool pool = VK_NULL_HANDLE;
    VkCommandBuffer commands;
    bool submitted = false;
    if (begin(device, family_of(device, queue), &pool, &commands)) {
        for (uint32_t i = 0; i < info->swapchainCount; i++)
            copies[i].problem = record(device, commands, info->pSwapchains[i], info->pImageIndices[i], &copies[i]);
        submitted = submit(device, queue, info, commands);
    }
    if (!submitted || device->next.QueueWaitIdle(queue))
        for (uint32_t i = 0; i < info->swapchainCount; i++)
            copies[i].problem = "the queue that presents it could not copy it";
    device->next.DestroyCommandPool(device->handle, pool, NULL);
    return submitted;
}
