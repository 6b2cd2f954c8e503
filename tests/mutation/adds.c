// `adds MODULE HOW` succeeds if the shader adds 5 to the first word of its buffer. HOW is module, inline or object.
#include <stdio.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define S(type) VK_STRUCTURE_TYPE_##type
#define CALL(name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

int main(int argc, char **argv)
{
    static uint32_t code[4096];
    size_t size = fread(code, 1, sizeof code, fopen(argv[1], "rb"));
    VkInstance instance;
    vkCreateInstance(&(VkInstanceCreateInfo){S(INSTANCE_CREATE_INFO), .pApplicationInfo = &(VkApplicationInfo){S(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3}}, 0, &instance);
    VkPhysicalDevice physical;
    vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical);
    VkPhysicalDeviceShaderObjectFeaturesEXT objects = {S(PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT), 0, VK_TRUE};
    VkPhysicalDeviceMaintenance5FeaturesKHR five = {S(PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR), &objects, VK_TRUE};
    const char *extensions[] = {"VK_EXT_shader_object", "VK_KHR_maintenance5", "VK_KHR_push_descriptor"};
    VkDeviceQueueCreateInfo queues = {S(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDevice device;
    vkCreateDevice(physical, &(VkDeviceCreateInfo){S(DEVICE_CREATE_INFO), &five, 0, 1, &queues, 0, 0, 3, extensions}, 0, &device);

    VkBuffer buffer;
    vkCreateBuffer(device, &(VkBufferCreateInfo){S(BUFFER_CREATE_INFO), .size = 16, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT}, 0, &buffer);
    VkDeviceMemory memory;
    vkAllocateMemory(device, &(VkMemoryAllocateInfo){S(MEMORY_ALLOCATE_INFO), .allocationSize = 4096}, 0, &memory);
    vkBindBufferMemory(device, buffer, memory, 0);
    int *words;
    vkMapMemory(device, memory, 0, 16, 0, (void **)&words);
    words[0] = 1, words[1] = 20;

    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayout set;
    vkCreateDescriptorSetLayout(device, &(VkDescriptorSetLayoutCreateInfo){S(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), 0, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1, &binding}, 0, &set);
    VkPipelineLayout layout;
    vkCreatePipelineLayout(device, &(VkPipelineLayoutCreateInfo){S(PIPELINE_LAYOUT_CREATE_INFO), 0, 0, 1, &set}, 0, &layout);
    VkCommandPool pool;
    vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){S(COMMAND_POOL_CREATE_INFO)}, 0, &pool);
    VkCommandBuffer commands;
    vkAllocateCommandBuffers(device, &(VkCommandBufferAllocateInfo){S(COMMAND_BUFFER_ALLOCATE_INFO), 0, pool, 0, 1}, &commands);
    vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){S(COMMAND_BUFFER_BEGIN_INFO)});

    VkShaderStageFlagBits compute = VK_SHADER_STAGE_COMPUTE_BIT;
    if (!strcmp(argv[2], "object"))
    {
        VkShaderEXT shader;
        CALL(vkCreateShadersEXT)(device, 1, &(VkShaderCreateInfoEXT){S(SHADER_CREATE_INFO_EXT), 0, 0, compute, 0, VK_SHADER_CODE_TYPE_SPIRV_EXT, size, code, "main", 1, &set}, 0, &shader);
        CALL(vkCmdBindShadersEXT)(commands, 1, &compute, &shader);
    }
    else
    {
        VkShaderModuleCreateInfo given = {S(SHADER_MODULE_CREATE_INFO), .codeSize = size, .pCode = code};
        VkPipelineShaderStageCreateInfo stage = {S(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = compute, .pName = "main"};
        if (!strcmp(argv[2], "inline"))
            stage.pNext = &given;
        else
            vkCreateShaderModule(device, &given, 0, &stage.module);
        VkPipeline pipeline;
        vkCreateComputePipelines(device, 0, 1, &(VkComputePipelineCreateInfo){S(COMPUTE_PIPELINE_CREATE_INFO), 0, 0, stage, layout}, 0, &pipeline);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    }
    VkWriteDescriptorSet write = {S(WRITE_DESCRIPTOR_SET), .descriptorCount = 1, .descriptorType = binding.descriptorType, .pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, 16}};
    CALL(vkCmdPushDescriptorSetKHR)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &write);
    vkCmdDispatch(commands, 1, 1, 1);
    vkEndCommandBuffer(commands);
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    vkQueueSubmit(queue, 1, &(VkSubmitInfo){S(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands}, 0);
    vkQueueWaitIdle(queue);
    return words[0] != 6;
}
