// Transforms a file in place with the installed VkFFT: transform FILE DIRECTION SIZE... [SETTING=VALUE]...
// DIRECTION is -1 for forward and 1 for inverse. The first size is that of the axis whose elements are adjacent.
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "vkFFT.h"

enum { SKIP = 77 };

static void must(int result, const char *call)
{
    if (result) {
        std::cerr << call << " gave " << result << "\n";
        exit(1);
    }
}
#define MUST(call) must(call, #call)

struct Gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkFence fence;

    explicit Gpu(bool doubles)
    {
        VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
        VkInstanceCreateInfo about{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
        MUST(vkCreateInstance(&about, nullptr, &instance));
        uint32_t count = 1;
        MUST(vkEnumeratePhysicalDevices(instance, &count, &physical) < 0 || !count);
        VkPhysicalDeviceFeatures offered, wanted{.shaderFloat64 = doubles};
        vkGetPhysicalDeviceFeatures(physical, &offered);
        if (doubles && !offered.shaderFloat64) {
            std::cerr << "the driver lacks shaderFloat64\n";
            vkDestroyInstance(instance, nullptr);
            exit(SKIP);
        }
        float priority = 1;
        VkDeviceQueueCreateInfo queues{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                       .pQueuePriorities = &priority};
        VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queues, .pEnabledFeatures = &wanted};
        MUST(vkCreateDevice(physical, &info, nullptr, &device));
        vkGetDeviceQueue(device, 0, 0, &queue);
        VkCommandPoolCreateInfo pooling{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
        MUST(vkCreateCommandPool(device, &pooling, nullptr, &pool));
        VkFenceCreateInfo fencing{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        MUST(vkCreateFence(device, &fencing, nullptr, &fence));
    }

    ~Gpu()
    {
        vkDestroyFence(device, fence, nullptr);
        vkDestroyCommandPool(device, pool, nullptr);
        vkDestroyDevice(device, nullptr);
        vkDestroyInstance(instance, nullptr);
    }
};

struct MappedBuffer {
    Gpu &gpu;
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;

    MappedBuffer(Gpu &gpu, VkDeviceSize size) : gpu(gpu)
    {
        VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
        MUST(vkCreateBuffer(gpu.device, &info, nullptr, &handle));
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(gpu.device, handle, &needs);
        VkPhysicalDeviceMemoryProperties kinds;
        vkGetPhysicalDeviceMemoryProperties(gpu.physical, &kinds);
        const VkMemoryPropertyFlags plain = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        uint32_t kind = 0; // Vulkan promises that there is one
        while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & plain) != plain)
            kind++;
        VkMemoryAllocateInfo room{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, kind};
        MUST(vkAllocateMemory(gpu.device, &room, nullptr, &memory));
        MUST(vkBindBufferMemory(gpu.device, handle, memory, 0));
        MUST(vkMapMemory(gpu.device, memory, 0, VK_WHOLE_SIZE, 0, &bytes));
    }

    ~MappedBuffer()
    {
        vkDestroyBuffer(gpu.device, handle, nullptr);
        vkFreeMemory(gpu.device, memory, nullptr);
    }
};

static VkFFTConfiguration configuration_of(char **words)
{
    VkFFTConfiguration wanted{};
    const std::map<std::string, pfUINT *> settings{
        {"double", &wanted.doublePrecision}, {"real", &wanted.performR2C},       {"dct", &wanted.performDCT},
        {"dst", &wanted.performDST},         {"batches", &wanted.numberBatches}, {"normalize", &wanted.normalize},
        {"tables", (pfUINT *)&wanted.useLUT},
    };
    for (; *words; words++)
        if (const char *sign = strchr(*words, '='))
            *settings.at(std::string(*words, sign - *words)) = std::stoll(sign + 1);
        else
            wanted.size[wanted.FFTdim++] = std::stoull(*words);
    return wanted;
}

static void run(Gpu &gpu, VkFFTApplication &plan, int direction)
{
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = gpu.pool,
                                    .commandBufferCount = 1};
    MUST(vkAllocateCommandBuffers(gpu.device, &one, &commands));
    VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    MUST(vkBeginCommandBuffer(commands, &begin));
    VkFFTLaunchParams launch{.commandBuffer = &commands};
    MUST(VkFFTAppend(&plan, direction, &launch));
    VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                            VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                         nullptr, 0, nullptr);
    MUST(vkEndCommandBuffer(commands));
    VkSubmitInfo work{VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    MUST(vkQueueSubmit(gpu.queue, 1, &work, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(gpu.queue));
}

int main(int, char **words)
{
    std::ifstream file(words[1], std::ios::binary);
    const std::vector<char> data(std::istreambuf_iterator<char>(file), {});
    const int direction = std::stoi(words[2]);
    VkFFTConfiguration wanted = configuration_of(words + 3);
    (direction < 0 ? wanted.makeForwardPlanOnly : wanted.makeInversePlanOnly) = 1;

    Gpu gpu(wanted.doublePrecision);
    pfUINT size = data.size();
    MappedBuffer buffer(gpu, size);
    memcpy(buffer.bytes, data.data(), size);
    wanted.physicalDevice = &gpu.physical;
    wanted.device = &gpu.device;
    wanted.queue = &gpu.queue;
    wanted.commandPool = &gpu.pool;
    wanted.fence = &gpu.fence;
    wanted.buffer = &buffer.handle;
    wanted.bufferSize = &size;

    VkFFTApplication plan{};
    MUST(initializeVkFFT(&plan, wanted));
    run(gpu, plan, direction);
    deleteVkFFT(&plan);
    std::ofstream(words[1], std::ios::binary).write((const char *)buffer.bytes, size);
}
