// presenter FORMAT WINDOWS FRAMES presents to headless surfaces, for ever if FRAMES is 0.
// Frame n of window w is cleared to (n / 8, w, 0.25, 0.5). The swapchains are 16 x 8, and from frame 3 on 24 x 8.
// Its only shader runs through an indirect dispatch, and it waits for a frame only after it has presented it.
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define INFO(type, name, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})
#define MUST(call) ((call) < 0 ? puts(#call), exit(2) : (void)0)

static VkDevice device;

static VkPipeline make_pipeline(void)
{
    static uint32_t code[1000];
    char path[999];
    sprintf(path, "%s/work.spv", getenv("SPIRVDIR"));
    size_t size = fread(code, 1, sizeof code, fopen(path, "rb"));
    VkComputePipelineCreateInfo *info = INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO);
    info->stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                        .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main");
    MUST(vkCreateShaderModule(
        device, INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code), NULL,
        &info->stage.module));
    MUST(vkCreatePipelineLayout(device, INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO), NULL,
                                &info->layout));
    VkPipeline pipeline;
    MUST(vkCreateComputePipelines(device, NULL, 1, info, NULL, &pipeline));
    return pipeline;
}

static VkBuffer one_group(void)
{
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint32_t *words;
    MUST(vkCreateBuffer(
        device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = 12, .usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT),
        NULL, &buffer));
    MUST(vkAllocateMemory(device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = 4096), NULL,
                          &memory));
    MUST(vkBindBufferMemory(device, buffer, memory, 0));
    MUST(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&words));
    words[0] = words[1] = words[2] = 1;
    MUST(vkFlushMappedMemoryRanges(
        device, 1, INFO(VkMappedMemoryRange, MAPPED_MEMORY_RANGE, .memory = memory, .size = VK_WHOLE_SIZE)));
    return buffer;
}

static void clear(VkCommandBuffer commands, VkImage image, VkClearColorValue colour)
{
    VkImageMemoryBarrier *barrier =
        INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
             .newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, .image = image,
             .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1, barrier);
    vkCmdClearColorImage(commands, image, barrier->newLayout, &colour, 1, &barrier->subresourceRange);
    barrier->srcAccessMask = barrier->dstAccessMask;
    barrier->oldLayout = barrier->newLayout;
    barrier->newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
    vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1, barrier);
}

int main(int count, char **words)
{
    VkFormat format = atoi(words[1]);
    uint32_t windows = atoi(words[2]), frames = atoi(words[3]), one = 1;
    const char *extensions[] = {"VK_KHR_surface", "VK_EXT_headless_surface", "VK_KHR_swapchain"};
    VkApplicationInfo *program = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1);
    VkInstance instance;
    MUST(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = program,
                               .enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions),
                          NULL, &instance));
    VkPhysicalDevice physical;
    MUST(vkEnumeratePhysicalDevices(instance, &one, &physical));
    VkDeviceQueueCreateInfo *queues =
        INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
    MUST(vkCreateDevice(physical,
                        INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = queues, .enabledExtensionCount = 1,
                             .ppEnabledExtensionNames = extensions + 2),
                        NULL, &device));
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    VkCommandPool pool;
    MUST(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL, &pool));
    VkPipeline pipeline = make_pipeline();
    VkBuffer groups = one_group();
    VkSurfaceKHR surfaces[2];
    VkSwapchainKHR swapchains[2] = {0};
    for (uint32_t w = 0; w < windows; w++)
        MUST(vkCreateHeadlessSurfaceEXT(
            instance, INFO(VkHeadlessSurfaceCreateInfoEXT, HEADLESS_SURFACE_CREATE_INFO_EXT), NULL, &surfaces[w]));

    for (uint32_t frame = 1; !frames || frame <= frames; frame++) {
        VkCommandBuffer commands;
        MUST(vkAllocateCommandBuffers(device,
                                      INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool, .commandBufferCount = 1),
                                      &commands));
        MUST(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdDispatchIndirect(commands, groups, 0);
        VkSemaphore semaphores[3]; // for each window's image, and then for the work
        uint32_t indices[2];
        for (uint32_t i = 0; i <= windows; i++)
            MUST(vkCreateSemaphore(device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO), NULL, &semaphores[i]));
        for (uint32_t w = 0; w < windows; w++) {
            if (frame == 1 || frame == 3) {
                VkSwapchainKHR old = swapchains[w];
                MUST(vkCreateSwapchainKHR(device,
                                          INFO(VkSwapchainCreateInfoKHR, SWAPCHAIN_CREATE_INFO_KHR,
                                               .surface = surfaces[w], .minImageCount = 4, .imageFormat = format,
                                               .imageExtent = {frame == 1 ? 16 : 24, 8}, .imageArrayLayers = 1,
                                               .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT, .preTransform = 1,
                                               .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                               .presentMode = VK_PRESENT_MODE_FIFO_KHR, .oldSwapchain = old),
                                          NULL, &swapchains[w]));
                vkDestroySwapchainKHR(device, old, NULL);
            }
            VkImage images[16];
            uint32_t length;
            MUST(vkGetSwapchainImagesKHR(device, swapchains[w], &length, NULL));
            MUST(vkGetSwapchainImagesKHR(device, swapchains[w], &length, images));
            MUST(vkAcquireNextImageKHR(device, swapchains[w], UINT64_MAX, semaphores[w], NULL, &indices[w]));
            clear(commands, images[indices[w]], (VkClearColorValue){{frame / 8.0, w, 0.25, 0.5}});
        }
        MUST(vkEndCommandBuffer(commands));
        VkPipelineStageFlags stages[] = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT};
        MUST(vkQueueSubmit(queue, 1,
                           INFO(VkSubmitInfo, SUBMIT_INFO, .waitSemaphoreCount = windows, .pWaitSemaphores = semaphores,
                                .pWaitDstStageMask = stages, .commandBufferCount = 1, .pCommandBuffers = &commands,
                                .signalSemaphoreCount = 1, .pSignalSemaphores = &semaphores[windows]),
                           NULL));
        MUST(vkQueuePresentKHR(queue, INFO(VkPresentInfoKHR, PRESENT_INFO_KHR, .waitSemaphoreCount = 1,
                                           .pWaitSemaphores = &semaphores[windows], .swapchainCount = windows,
                                           .pSwapchains = swapchains, .pImageIndices = indices)));
        MUST(vkQueueWaitIdle(queue));
    }
    puts("done");
    fflush(stdout);
    _Exit(0);
}
