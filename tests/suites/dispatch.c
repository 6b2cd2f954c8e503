// `dispatch MODULE HOW` records one dispatch. HOW is: submit, empty (of no groups), record (never submitted),
// invalid (submitted after a misuse of Vulkan), leak (the device is destroyed before its objects), indirect,
// nothing (indirect, of no groups), late (an exit handler destroys all), lateleak (it leaves the pool out)
// or cpu (Vulkan is not used at all). It succeeds with no device too.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

// The software drivers' first type of memory can be mapped.
static VkBuffer groups(VkDevice device, uint32_t count)
{
    VkBuffer buffer;
    vkCreateBuffer(device, &(VkBufferCreateInfo){VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 12, .usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT}, 0, &buffer);
    VkDeviceMemory memory;
    vkAllocateMemory(device, &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = 4096}, 0, &memory);
    vkBindBufferMemory(device, buffer, memory, 0);
    VkDispatchIndirectCommand *command;
    vkMapMemory(device, memory, 0, 12, 0, (void **)&command);
    *command = (VkDispatchIndirectCommand){1, count, 1};
    return buffer;
}

static VkInstance instance;
static VkDevice device;
static VkShaderModule module;
static VkPipelineLayout layout;
static VkPipeline pipeline;
static VkCommandPool pool;

static void destroy_all(void)
{
    vkDeviceWaitIdle(device);
    vkDestroyCommandPool(device, pool, 0);
    vkDestroyPipeline(device, pipeline, 0);
    vkDestroyPipelineLayout(device, layout, 0);
    vkDestroyShaderModule(device, module, 0);
    vkDestroyDevice(device, 0);
    vkDestroyInstance(instance, 0);
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    if (strstr(how, "late") == how)
    {
        vkEnumerateInstanceExtensionProperties(0, &(uint32_t){0}, 0); // loads the driver, whose globals then last longer
        atexit(destroy_all); // before the layers are loaded, as a global's destructor is
    }
    if (!strcmp(how, "cpu") ||
        vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application}, 0, &instance))
        return 0;
    uint32_t count = 1;
    VkPhysicalDevice adapter;
    vkEnumeratePhysicalDevices(instance, &count, &adapter);
    VkDeviceQueueCreateInfo queues = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
    vkCreateDevice(adapter, &(VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queues}, 0, &device);
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);

    static uint32_t code[4096];
    size_t size = fread(code, 1, sizeof code, fopen(argv[1], "rb"));
    vkCreateShaderModule(device, &(VkShaderModuleCreateInfo){VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code}, 0, &module);
    vkCreatePipelineLayout(device, &(VkPipelineLayoutCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO}, 0, &layout);
    VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main"};
    vkCreateComputePipelines(device, 0, 1, &(VkComputePipelineCreateInfo){VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = layout}, 0, &pipeline);
    if (!strcmp(how, "invalid"))
        vkCreateFence(device, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = 0x100}, 0, &(VkFence){0});

    vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}, 0, &pool);
    VkCommandBuffer commands;
    vkAllocateCommandBuffers(device, &(VkCommandBufferAllocateInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1}, &commands);
    vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (!strcmp(how, "indirect") || !strcmp(how, "nothing"))
        vkCmdDispatchIndirect(commands, groups(device, !strcmp(how, "indirect")), 0);
    else
        vkCmdDispatch(commands, strcmp(how, "empty") != 0, 1, 1);
    vkEndCommandBuffer(commands);
    for (int times = strcmp(how, "record") ? 2 : 0; times; times--)
    {
        vkQueueSubmit(queue, 1, &(VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands}, 0);
        vkQueueWaitIdle(queue);
    }
    if (!strcmp(how, "leak"))
        vkDestroyDevice(device, 0);
    if (!strcmp(how, "lateleak"))
        pool = VK_NULL_HANDLE;
    return 0;
}
