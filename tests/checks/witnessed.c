// `witnessed CASE` dispatches in ways that the witness must follow. The shader counts its own executions, and each
// case prints that number, for the witness's to be compared with. With no argument it lists the cases.
#include "gpu.h"

#define CALL(name) ((PFN_vk##name)vkGetDeviceProcAddr(gpu.device, "vk" #name))
#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define ARGUMENTS (VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)
#define PREDICATE VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT

static Gpu gpu;
static Buffer counter;
static Kernel kernel;
static VkPipelineShaderStageCreateInfo stage;
static VkDescriptorSet set;
static const void *allocation; // the chain for the memory of `words`
static uint32_t earlier; // executions on devices that are gone

static void start(const void *features, const char *extension)
{
    // The extensions here depend on this one, or do not mind it.
    const char *base = extension ? VK_KHR_MAINTENANCE_5_EXTENSION_NAME : NULL;
    gpu = open_gpu(features, (const char *[]){base, base && strcmp(base, extension) ? extension : NULL, NULL});
    counter = make_words(&gpu, 1, 0, 0);
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL};
    stage = make_stage(&gpu, "count", VK_SHADER_STAGE_COMPUTE_BIT);
    kernel = with_pipeline(&gpu, make_layout(&gpu, 1, &binding, 0), stage);
    set = SET(&gpu, kernel, whole(counter));
}

// Unlike make_buffer, it adds no usage. It starts with one word, then two ones.
static Buffer words(uint32_t first, VkBufferUsageFlags usage, const void *next)
{
    Buffer buffer;
    VkBufferCreateInfo *info = INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .pNext = next, .usage = usage);
    info->size = 8192;
    MUST(vkCreateBuffer(gpu.device, info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu.device, buffer.handle, &needs);
    buffer.memory = allocate(&gpu, needs, COHERENT, allocation);
    MUST(vkBindBufferMemory(gpu.device, buffer.handle, buffer.memory, 0));
    MUST(vkMapMemory(gpu.device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
    memcpy(buffer.mapped, (uint32_t[]){first, 1, 1}, 12);
    return buffer;
}

static VkCommandBuffer recording(VkCommandBufferLevel level, VkCommandBufferUsageFlags flags, const void *inherited)
{
    VkCommandBuffer commands;
    MUST(vkAllocateCommandBuffers(gpu.device, INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                                   .commandPool = gpu.command_pool, .level = level,
                                                   .commandBufferCount = 1), &commands));
    VkCommandBufferBeginInfo *info = INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = flags);
    info->pInheritanceInfo = INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO, .pNext = inherited);
    MUST(vkBeginCommandBuffer(commands, info));
    vkCmdBindPipeline(commands, COMPUTE, kernel.pipeline);
    vkCmdBindDescriptorSets(commands, COMPUTE, kernel.layout, 0, 1, &set, 0, NULL);
    return commands;
}

static VkCommandBuffer primary(void) { return recording(VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0, NULL); }

static void indirect(VkCommandBuffer commands, Buffer arguments)
{
    vkCmdDispatchIndirect(commands, arguments.handle, 0);
    full_barrier(commands);
}

static void direct(VkCommandBuffer commands)
{
    vkCmdDispatch(commands, 1, 1, 1);
    full_barrier(commands);
}

static void enqueue(VkCommandBuffer commands)
{
    VkSubmitInfo *info = INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands);
    MUST(vkQueueSubmit(gpu.queue, 1, info, VK_NULL_HANDLE));
}

static void chained_usage(void)
{
    start(INFO(VkPhysicalDeviceMaintenance5FeaturesKHR, PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR, .maintenance5 = 1),
          VK_KHR_MAINTENANCE_5_EXTENSION_NAME);
    static const VkBufferUsageFlags2CreateInfoKHR flags = {VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR,
                                                           .usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
    static const VkExternalMemoryBufferCreateInfo both = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, &flags};
    VkCommandBuffer commands = primary();
    indirect(commands, words(1, 0, &flags));
    indirect(commands, words(1, 0, &both));
    finish(&gpu, commands);
}

// Handles and mapped addresses recur from one device to the next.
static void many_devices(void)
{
    for (int round = 0; round < 6; round++) {
        start(NULL, NULL);
        Buffer arguments = words(1, ARGUMENTS, NULL);
        VkCommandBuffer both[] = {primary(), primary()};
        for (int i = 0; i < 2; i++) {
            indirect(both[(round + i) % 2], arguments);
            MUST(vkEndCommandBuffer(both[(round + i) % 2]));
            enqueue(both[(round + i) % 2]);
        }
        MUST(vkQueueWaitIdle(gpu.queue));
        earlier += *(uint32_t *)counter.mapped;
        vkFreeCommandBuffers(gpu.device, gpu.command_pool, 1, &both[round % 2]);
        vkDestroyCommandPool(gpu.device, gpu.command_pool, NULL);
        vkDestroyDescriptorPool(gpu.device, gpu.descriptor_pool, NULL);
        vkDestroyPipeline(gpu.device, kernel.pipeline, NULL);
        vkDestroyPipelineLayout(gpu.device, kernel.layout, NULL);
        vkDestroyDescriptorSetLayout(gpu.device, kernel.set_layout, NULL);
        vkDestroyShaderModule(gpu.device, stage.module, NULL);
        for (Buffer *buffer = &arguments; buffer; buffer = buffer == &counter ? NULL : &counter) {
            vkDestroyBuffer(gpu.device, buffer->handle, NULL);
            vkFreeMemory(gpu.device, buffer->memory, NULL);
        }
        vkDestroyDevice(gpu.device, NULL);
        vkDestroyInstance(gpu.instance, NULL);
        counter.mapped = NULL;
    }
}

static void polled_semaphore(void)
{
    start(INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = 1), NULL);
    VkSemaphore semaphore;
    void *timeline = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO,
                          .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE);
    MUST(vkCreateSemaphore(gpu.device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, .pNext = timeline), NULL,
                           &semaphore));
    VkCommandBuffer commands = primary();
    indirect(commands, words(1, ARGUMENTS, NULL));
    MUST(vkEndCommandBuffer(commands));
    void *values = INFO(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO, .signalSemaphoreValueCount = 1,
                        .pSignalSemaphoreValues = &(uint64_t){1});
    MUST(vkQueueSubmit(gpu.queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .pNext = values, .commandBufferCount = 1,
                                          .pCommandBuffers = &commands, .signalSemaphoreCount = 1,
                                          .pSignalSemaphores = &semaphore), VK_NULL_HANDLE));
    for (uint64_t value = 0; !value;)
        MUST(vkGetSemaphoreCounterValue(gpu.device, semaphore, &value));
}

static void polled_event(void)
{
    start(NULL, NULL);
    VkEvent event;
    MUST(vkCreateEvent(gpu.device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO), NULL, &event));
    VkCommandBuffer commands = primary();
    indirect(commands, words(1, ARGUMENTS, NULL));
    vkCmdSetEvent(commands, event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    submit(&gpu, commands);
    while (vkGetEventStatus(gpu.device, event) != VK_EVENT_SET)
        continue;
}

static void one_wait(void)
{
    start(NULL, NULL);
    const VkCommandBufferUsageFlags many = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    VkCommandBuffer inner = recording(VK_COMMAND_BUFFER_LEVEL_SECONDARY, many, NULL);
    indirect(inner, words(1, ARGUMENTS, NULL));
    MUST(vkEndCommandBuffer(inner));
    VkCommandBuffer outer = recording(VK_COMMAND_BUFFER_LEVEL_PRIMARY, many, NULL);
    indirect(outer, words(1, ARGUMENTS, NULL));
    vkCmdExecuteCommands(outer, 2, (VkCommandBuffer[]){inner, inner});
    MUST(vkEndCommandBuffer(outer));
    for (int i = 0; i < 5; i++)
        enqueue(outer);
    MUST(vkQueueWaitIdle(gpu.queue));
}

static void changing_arguments(void)
{
    start(NULL, NULL);
    Buffer arguments = words(1, ARGUMENTS, NULL);
    VkCommandBuffer commands = primary();
    indirect(commands, arguments);
    MUST(vkEndCommandBuffer(commands));
    for (int i = 0; i < 5; i++) {
        *(uint32_t *)arguments.mapped = i % 2;
        enqueue(commands);
        MUST(vkQueueWaitIdle(gpu.queue));
    }
}

static void from_the_device(bool ordered)
{
    start(NULL, NULL);
    Buffer arguments = words(0, ARGUMENTS, NULL);
    VkCommandBuffer commands = primary();
    vkCmdFillBuffer(commands, arguments.handle, 0, 12, 1);
    const VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT, reader = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
    VkMemoryBarrier *barrier = INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
    if (ordered)
        vkCmdPipelineBarrier(commands, transfer, reader, 0, 1, barrier, 0, NULL, 0, NULL);
    vkCmdDispatchIndirect(commands, arguments.handle, 0);
    barrier->dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
    vkCmdPipelineBarrier(commands, reader | transfer, transfer, 0, 1, barrier, 0, NULL, 0, NULL);
    vkCmdFillBuffer(commands, arguments.handle, 0, 12, 0);
    finish(&gpu, commands);
}

static void narrow_barriers(void) { from_the_device(true); }
static void missing_barrier(void) { from_the_device(false); }

static void missing_usage(void)
{
    start(NULL, NULL);
    Buffer arguments = words(1, ARGUMENTS, NULL);
    VkCommandBuffer commands = primary();
    indirect(commands, arguments);
    vkCmdCopyBuffer(commands, arguments.handle, make_words(&gpu, 3, 0, 0).handle, 1, &(VkBufferCopy){.size = 12});
    finish(&gpu, commands);
}

static void start_conditional(void)
{
    start(INFO(VkPhysicalDeviceConditionalRenderingFeaturesEXT, PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT,
               .conditionalRendering = 1), VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME);
}

static void under_condition(VkCommandBuffer commands, uint32_t value, VkConditionalRenderingFlagsEXT flags, int times)
{
    CALL(CmdBeginConditionalRenderingEXT)(
        commands, INFO(VkConditionalRenderingBeginInfoEXT, CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
                       .buffer = words(value, PREDICATE, NULL).handle, .flags = flags));
    while (times--)
        direct(commands);
    indirect(commands, words(1, ARGUMENTS, NULL));
    indirect(commands, words(0, ARGUMENTS, NULL));
    CALL(CmdEndConditionalRenderingEXT)(commands);
}

static void conditions(void)
{
    start_conditional();
    VkCommandBuffer commands = primary();
    under_condition(commands, 7, 0, 1);
    under_condition(commands, 0, VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT, 3);
    under_condition(commands, 7, VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT, 7);
    under_condition(commands, 0, 0, 15);
    direct(commands);
    finish(&gpu, commands);
}

static void discarded(void)
{
    start_conditional();
    VkCommandBuffer commands = primary();
    under_condition(commands, 0, 0, 1);
    finish(&gpu, commands);
}

// The driver's binary comes from this process, or from the file that an earlier one wrote.
static void from_binary(const char *mode)
{
    start(INFO(VkPhysicalDeviceShaderObjectFeaturesEXT, PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, .shaderObject = 1),
          VK_EXT_SHADER_OBJECT_EXTENSION_NAME);
    static _Alignas(16) char binary[1 << 20];
    size_t size = sizeof binary;
    VkShaderModuleCreateInfo module = read_module("count");
    VkShaderCreateInfoEXT *info =
        INFO(VkShaderCreateInfoEXT, SHADER_CREATE_INFO_EXT, .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main",
             .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT, .codeSize = module.codeSize, .pCode = module.pCode,
             .setLayoutCount = 1, .pSetLayouts = &kernel.set_layout, .pushConstantRangeCount = 1,
             .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, 128});
    VkShaderEXT shader;
    FILE *file = fopen("shader.bin", mode);
    if (*mode == 'w') {
        MUST(CALL(CreateShadersEXT)(gpu.device, 1, info, NULL, &shader));
        MUST(CALL(GetShaderBinaryDataEXT)(gpu.device, shader, &size, NULL));
        MUST(CALL(GetShaderBinaryDataEXT)(gpu.device, shader, &size, binary));
        CALL(DestroyShaderEXT)(gpu.device, shader, NULL);
        fwrite(binary, 1, size, file);
    } else
        size = fread(binary, 1, size, file);
    fclose(file);
    info->codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
    info->codeSize = size;
    info->pCode = binary;
    MUST(CALL(CreateShadersEXT)(gpu.device, 1, info, NULL, &shader));
    VkCommandBuffer commands = primary();
    CALL(CmdBindShadersEXT)(commands, 1, &info->stage, &shader);
    direct(commands);
    finish(&gpu, commands);
}

static void own_binary(void) { from_binary("w"); }

static void stored_binary(void)
{
    if (system("HARNESS_CHANNEL=/dev/null witnessed own_binary >/dev/null"))
        exit(1);
    from_binary("r");
}

static void generated(void)
{
    void *features = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                          .bufferDeviceAddress = 1);
    start(INFO(VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT,
               PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT, .pNext = features, .deviceGeneratedCommands = 1),
          VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME);
    VkIndirectCommandsLayoutEXT layout;
    VkIndirectCommandsLayoutCreateInfoEXT *info = INFO(
        VkIndirectCommandsLayoutCreateInfoEXT, INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT,
        .shaderStages = VK_SHADER_STAGE_COMPUTE_BIT, .indirectStride = 12, .tokenCount = 1,
        .pTokens = INFO(VkIndirectCommandsLayoutTokenEXT, INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT,
                        .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_DISPATCH_EXT));
    MUST(CALL(CreateIndirectCommandsLayoutEXT)(gpu.device, info, NULL, &layout));
    allocation =
        INFO(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO, .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
    Buffer stream = words(1, 0, INFO(VkBufferUsageFlags2CreateInfoKHR, BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR,
                                     .usage = ARGUMENTS | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                              VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT));
    VkDeviceAddress address = vkGetBufferDeviceAddress(
        gpu.device, INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, .buffer = stream.handle));
    void *pipeline = INFO(VkGeneratedCommandsPipelineInfoEXT, GENERATED_COMMANDS_PIPELINE_INFO_EXT,
                          .pipeline = kernel.pipeline);
    VkCommandBuffer commands = primary();
    CALL(CmdExecuteGeneratedCommandsEXT)(
        commands, VK_FALSE,
        INFO(VkGeneratedCommandsInfoEXT, GENERATED_COMMANDS_INFO_EXT, .pNext = pipeline, .maxSequenceCount = 1,
             .shaderStages = VK_SHADER_STAGE_COMPUTE_BIT, .indirectCommandsLayout = layout, .indirectAddress = address,
             .indirectAddressSize = 12, .preprocessAddress = address + 4096, .preprocessSize = 4096));
    finish(&gpu, commands);
}

#define CASE(name) {#name, name}
static const struct {
    const char *name;
    void (*run)(void);
} CASES[] = {CASE(chained_usage), CASE(many_devices), CASE(polled_semaphore), CASE(polled_event), CASE(one_wait),
             CASE(changing_arguments), CASE(narrow_barriers), CASE(missing_barrier), CASE(missing_usage),
             CASE(conditions), CASE(discarded), CASE(own_binary), CASE(stored_binary), CASE(generated)};

int main(int argc, char **argv)
{
    for (uint32_t i = 0; i < COUNT(CASES); i++)
        if (argc == 1)
            puts(CASES[i].name);
        else if (!strcmp(argv[1], CASES[i].name)) {
            CASES[i].run();
            printf("ran %u\n", earlier + (counter.mapped ? *(uint32_t *)counter.mapped : 0));
        }
    fflush(stdout);
    if (argc > 1 && strstr(argv[1], "polled")) // the device may still be at work, so the driver must not be unloaded
        _Exit(0);
    return 0;
}
