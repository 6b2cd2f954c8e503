// The little Vulkan that a test program needs. A failed call ends the process, and nothing is ever destroyed.
// Nothing here records a barrier, flushes or waits unless its name says so: a program may be meant to forget that.
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define COUNT(array) (uint32_t)(sizeof(array) / sizeof *(array))
// A pointer to a filled structure: INFO(VkFenceCreateInfo, FENCE_CREATE_INFO, .flags = 0)
#define INFO(type, name, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})
#define MUST(call) must(call, #call)
#define COHERENT (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

typedef struct {
    VkInstance instance;
    VkPhysicalDevice adapter;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    VkQueue queue;
    VkCommandPool command_pool;
    VkDescriptorPool descriptor_pool;
} Gpu;

typedef struct {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceSize size;
    void *mapped; // null unless host-visible memory was asked for
} Buffer;

typedef struct {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Kernel;

static jmp_buf skip_test; // set in cases.h

static inline void must(VkResult result, const char *call)
{
    if (result >= VK_SUCCESS)
        return;
    printf("error %d from %.*s\n", result, (int)strcspn(call, "("), call);
    if (result == VK_ERROR_FEATURE_NOT_PRESENT || result == VK_ERROR_EXTENSION_NOT_PRESENT)
        longjmp(skip_test, 1);
    exit(1);
}

// `features` is the device's pNext chain, and `extensions` ends with a null; both may be null.
// The test is skipped if the device lacks one of them.
static inline Gpu open_gpu(const void *features, const char *const *extensions)
{
    Gpu gpu;
    VkApplicationInfo *application = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3);
    MUST(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application), NULL,
                          &gpu.instance));
    MUST(vkEnumeratePhysicalDevices(gpu.instance, &(uint32_t){1}, &gpu.adapter));
    vkGetPhysicalDeviceProperties(gpu.adapter, &gpu.properties);

    // Queue family 0 can draw, compute and copy on the devices that these tests meet.
    VkDeviceCreateInfo *device = INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features,
                                      .queueCreateInfoCount = 1, .ppEnabledExtensionNames = extensions);
    device->pQueueCreateInfos =
        INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
    while (extensions && extensions[device->enabledExtensionCount])
        device->enabledExtensionCount++;
    MUST(vkCreateDevice(gpu.adapter, device, NULL, &gpu.device));
    vkGetDeviceQueue(gpu.device, 0, 0, &gpu.queue);

    MUST(vkCreateCommandPool(gpu.device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL,
                             &gpu.command_pool));
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 256},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 16},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 16},
                                    {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 64},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 16}};
    VkDescriptorPoolCreateInfo *pool = INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 64,
                                            .poolSizeCount = COUNT(sizes), .pPoolSizes = sizes);
    MUST(vkCreateDescriptorPool(gpu.device, pool, NULL, &gpu.descriptor_pool));
    return gpu;
}

// Takes the first type of memory that fits and has all of `properties`.
static inline VkDeviceMemory allocate(const Gpu *gpu, VkMemoryRequirements needs, VkMemoryPropertyFlags properties,
                                      const void *next)
{
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(gpu->adapter, &offered);
    for (uint32_t type = 0; type < offered.memoryTypeCount; type++)
        if (needs.memoryTypeBits >> type & 1 && (offered.memoryTypes[type].propertyFlags & properties) == properties) {
            VkMemoryAllocateInfo *info = INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .pNext = next,
                                              .allocationSize = needs.size, .memoryTypeIndex = type);
            VkDeviceMemory memory;
            MUST(vkAllocateMemory(gpu->device, info, NULL, &memory));
            return memory;
        }
    printf("no type of memory has the properties %#x\n", properties);
    exit(1);
}

// It can be a storage buffer and either end of a copy; `usage` adds to that. Nothing is written to it.
static inline Buffer make_buffer(const Gpu *gpu, VkDeviceSize size, VkMemoryPropertyFlags properties,
                                 VkBufferUsageFlags usage)
{
    Buffer buffer = {.size = size};
    usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    MUST(vkCreateBuffer(gpu->device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = size, .usage = usage), NULL,
                        &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    const void *addressed =
        INFO(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO, .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
    buffer.memory =
        allocate(gpu, needs, properties, usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? addressed : NULL);
    MUST(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
    if (properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)
        MUST(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
    return buffer;
}

// A coherent buffer of the words first, first + step, first + 2 * step and so on.
static inline Buffer make_words(const Gpu *gpu, uint32_t count, uint32_t first, uint32_t step)
{
    Buffer buffer = make_buffer(gpu, 4 * count, COHERENT, 0);
    for (uint32_t i = 0; i < count; i++)
        ((uint32_t *)buffer.mapped)[i] = first + i * step;
    return buffer;
}

static inline VkDescriptorBufferInfo whole(Buffer buffer)
{
    return (VkDescriptorBufferInfo){buffer.handle, 0, VK_WHOLE_SIZE};
}

// The buffer needs the usage VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT.
static inline VkDeviceAddress address_of(const Gpu *gpu, Buffer buffer)
{
    return vkGetBufferDeviceAddress(
        gpu->device, INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer.handle));
}

// Reads $SPIRVDIR/NAME.spv.
static inline VkShaderModuleCreateInfo read_module(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.spv", getenv("SPIRVDIR") ?: ".", name);
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(1);
    }
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file);
    rewind(file);
    uint32_t *code = malloc(size);
    size = fread(code, 1, size, file);
    fclose(file);
    return *INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code);
}

static inline VkPipelineShaderStageCreateInfo make_stage(const Gpu *gpu, const char *module, VkShaderStageFlagBits kind)
{
    VkShaderModuleCreateInfo code = read_module(module);
    VkPipelineShaderStageCreateInfo stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = kind, .pName = "main");
    MUST(vkCreateShaderModule(gpu->device, &code, NULL, &stage.module));
    return stage;
}

// One descriptor set, and 128 bytes of push constants for all stages. The pipeline is left to make.
static inline Kernel make_layout(const Gpu *gpu, uint32_t count, const VkDescriptorSetLayoutBinding *bindings,
                                 VkDescriptorSetLayoutCreateFlags flags)
{
    Kernel kernel = {0};
    VkDescriptorSetLayoutCreateInfo *set = INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .flags = flags, .bindingCount = count, .pBindings = bindings);
    MUST(vkCreateDescriptorSetLayout(gpu->device, set, NULL, &kernel.set_layout));
    VkPipelineLayoutCreateInfo *layout =
        INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
             .pSetLayouts = &kernel.set_layout, .pushConstantRangeCount = 1,
             .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, 128});
    MUST(vkCreatePipelineLayout(gpu->device, layout, NULL, &kernel.layout));
    return kernel;
}

static inline Kernel with_pipeline(const Gpu *gpu, Kernel kernel, VkPipelineShaderStageCreateInfo stage)
{
    VkComputePipelineCreateInfo *info =
        INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = kernel.layout);
    MUST(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, info, NULL, &kernel.pipeline));
    return kernel;
}

// A compute pipeline whose bindings 0 to `buffers` - 1 are storage buffers.
static inline Kernel make_kernel(const Gpu *gpu, const char *module, uint32_t buffers)
{
    VkDescriptorSetLayoutBinding bindings[buffers + 1];
    for (uint32_t i = 0; i < buffers; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, 0};
    return with_pipeline(gpu, make_layout(gpu, buffers, bindings, 0),
                         make_stage(gpu, module, VK_SHADER_STAGE_COMPUTE_BIT));
}

// Fills the set's storage buffers in order, from binding 0 on.
static inline VkDescriptorSet make_set(const Gpu *gpu, Kernel kernel, uint32_t count,
                                       const VkDescriptorBufferInfo *buffers)
{
    VkDescriptorSet set;
    VkDescriptorSetAllocateInfo *info =
        INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = gpu->descriptor_pool,
             .descriptorSetCount = 1, .pSetLayouts = &kernel.set_layout);
    MUST(vkAllocateDescriptorSets(gpu->device, info, &set));
    VkWriteDescriptorSet *write =
        INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = count,
             .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = buffers);
    vkUpdateDescriptorSets(gpu->device, count > 0, write, 0, NULL);
    return set;
}

// SET(&gpu, kernel, whole(input), {pool.handle, 256, 1024})
#define SET(gpu, kernel, ...)                                                                                          \
    make_set(gpu, kernel, COUNT(((VkDescriptorBufferInfo[]){__VA_ARGS__})), (VkDescriptorBufferInfo[]){__VA_ARGS__})

static inline VkCommandBuffer begin(const Gpu *gpu)
{
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo *info = INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = gpu->command_pool, .commandBufferCount = 1);
    MUST(vkAllocateCommandBuffers(gpu->device, info, &commands));
    MUST(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    return commands;
}

static inline void push(VkCommandBuffer commands, Kernel kernel, const void *values, uint32_t size)
{
    vkCmdPushConstants(commands, kernel.layout, VK_SHADER_STAGE_ALL, 0, size, values);
}

static inline void dispatch(VkCommandBuffer commands, Kernel kernel, VkDescriptorSet set, uint32_t groups)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, groups, 1, 1);
}

// Orders all earlier commands before all later ones, and before the host's reads.
static inline void full_barrier(VkCommandBuffer commands)
{
    VkAccessFlags later = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT;
    VkMemoryBarrier *barrier =
        INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT, .dstAccessMask = later);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, barrier, 0, 0, 0, 0);
}

// Ends the command buffer and submits it.
static inline VkFence submit(const Gpu *gpu, VkCommandBuffer commands)
{
    VkFence fence;
    MUST(vkEndCommandBuffer(commands));
    MUST(vkCreateFence(gpu->device, INFO(VkFenceCreateInfo, FENCE_CREATE_INFO), NULL, &fence));
    VkSubmitInfo *info = INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands);
    MUST(vkQueueSubmit(gpu->queue, 1, info, fence));
    return fence;
}

static inline void wait_for(const Gpu *gpu, VkFence fence)
{
    MUST(vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, UINT64_MAX));
}

// After this, the host may read coherent memory.
static inline void finish(const Gpu *gpu, VkCommandBuffer commands)
{
    full_barrier(commands);
    wait_for(gpu, submit(gpu, commands));
}
