/* Follows each shader from its module through pipeline and command buffer to the queue. */
#include "witness.h"

typedef struct {
    Shader *shader;
    uint64_t count;
    uint32_t *slot; /* of an indirect dispatch, which has no count */
} Use;

/* A command buffer. Vulkan has the program synchronise its use, so it needs no lock. */
typedef struct {
    Shader *bound;
    Use *uses;
    size_t length;
} Commands;

static Commands *commands_of(VkCommandBuffer handle)
{
    Commands *commands = table_get(VK_OBJECT_TYPE_COMMAND_BUFFER, handle, 0);
    if (!commands)
        table_set(VK_OBJECT_TYPE_COMMAND_BUFFER, handle, 0, commands = allocate(NULL, sizeof *commands));
    return commands;
}

static void add_use(Commands *commands, Use use)
{
    for (size_t i = 0; use.count && i < commands->length; i++)
        if (commands->uses[i].shader == use.shader) {
            commands->uses[i].count += use.count;
            return;
        }
    commands->uses = allocate(commands->uses, (commands->length + 1) * sizeof use);
    commands->uses[commands->length++] = use;
}

static void add_dispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    Commands *commands = commands_of(handle);
    if (x && y && z)
        add_use(commands, (Use){commands->bound, 1, NULL});
}

static void report_submitted(Device *device, VkCommandBuffer handle)
{
    Commands *commands = commands_of(handle);
    for (size_t i = 0; i < commands->length; i++)
        if (commands->uses[i].count)
            report_dispatches(device, commands->uses[i].shader, commands->uses[i].count);
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *memory, VkDevice *out)
{
    VkResult result = chain_device(physical, info, memory, out);
    if (result == VK_SUCCESS) {
        Device *device = device_of(*out);
        device->own = allocate(NULL, sizeof *device->own);
        device->instance->next.GetPhysicalDeviceMemoryProperties(physical, &device->own->memory);
    }
    return result;
}

static void DestroyDevice(VkDevice handle, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    indirect_destroy(device);
    device->next.DestroyDevice(handle, memory);
}

static VkResult CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *memory, VkShaderModule *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, memory, out);
    if (result == VK_SUCCESS)
        table_set(VK_OBJECT_TYPE_SHADER_MODULE, device, ID(*out), shader_new(info->pCode, info->codeSize));
    return result;
}

static VkResult CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *memory,
                                       VkPipeline *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateComputePipelines(handle, cache, count, infos, memory, out);
    for (uint32_t i = 0; i < count; i++) {
        const VkShaderModuleCreateInfo *code = find_next(infos[i].stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
        if (out[i])
            table_set(VK_OBJECT_TYPE_PIPELINE, device, ID(out[i]),
                      code && !infos[i].stage.module ? shader_new(code->pCode, code->codeSize)
                                                     : table_get(VK_OBJECT_TYPE_SHADER_MODULE, device, ID(infos[i].stage.module)));
    }
    return result;
}

static VkResult CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *memory, VkShaderEXT *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateShadersEXT(handle, count, infos, memory, out);
    for (uint32_t i = 0; i < count; i++) {
        int spirv = infos[i].codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT;
        if (out[i])
            table_set(VK_OBJECT_TYPE_SHADER_EXT, device, ID(out[i]), spirv ? shader_new(infos[i].pCode, infos[i].codeSize) : NULL);
    }
    return result;
}

static VkResult CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info, const VkAllocationCallbacks *memory,
                             VkBuffer *out)
{
    /* indirect.c copies from these. */
    VkBufferCreateInfo readable = *info;
    if (info->usage & VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT)
        readable.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    /* These flags replace the others. Only the head of the chain can be exchanged without knowing all of it. */
    const VkBufferUsageFlags2CreateInfoKHR *head = info->pNext;
    VkBufferUsageFlags2CreateInfoKHR flags;
    if (head && head->sType == VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR &&
        head->usage & VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT) {
        flags = *head;
        flags.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
        readable.pNext = &flags;
    }
    return device_of(handle)->next.CreateBuffer(handle, &readable, memory, out);
}

/* Every way to reset a command buffer leads here before it can be submitted again. */
static VkResult BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    Device *device = device_of(handle);
    Commands *commands = commands_of(handle);
    for (size_t i = 0; i < commands->length; i++)
        if (commands->uses[i].slot)
            indirect_release(device, commands->uses[i].slot);
    commands->length = 0;
    commands->bound = NULL;
    return device->next.BeginCommandBuffer(handle, info);
}

static void CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    Device *device = device_of(handle);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        commands_of(handle)->bound = table_get(VK_OBJECT_TYPE_PIPELINE, device, ID(pipeline));
    device->next.CmdBindPipeline(handle, point, pipeline);
}

static void CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                              const VkShaderEXT *shaders)
{
    Device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
            commands_of(handle)->bound = shaders ? table_get(VK_OBJECT_TYPE_SHADER_EXT, device, ID(shaders[i])) : NULL;
    device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

static void CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    add_dispatch(handle, x, y, z);
    device_of(handle)->next.CmdDispatch(handle, x, y, z);
}

#define DISPATCH_BASE(call) \
    static void call(VkCommandBuffer handle, uint32_t x0, uint32_t y0, uint32_t z0, uint32_t x, uint32_t y, uint32_t z) \
    { \
        add_dispatch(handle, x, y, z); \
        device_of(handle)->next.call(handle, x0, y0, z0, x, y, z); \
    }
DISPATCH_BASE(CmdDispatchBase)
DISPATCH_BASE(CmdDispatchBaseKHR)

static void CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    Device *device = device_of(handle);
    Commands *commands = commands_of(handle);
    add_use(commands, (Use){commands->bound, 0, indirect_record(device, handle, buffer, offset, commands->bound)});
    device->next.CmdDispatchIndirect(handle, buffer, offset);
}

static void CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    for (uint32_t i = 0; i < count; i++) {
        Commands *secondary = commands_of(secondaries[i]);
        for (size_t j = 0; j < secondary->length; j++)
            if (secondary->uses[j].count)
                add_use(commands_of(handle), (Use){secondary->uses[j].shader, secondary->uses[j].count, NULL});
    }
    device_of(handle)->next.CmdExecuteCommands(handle, count, secondaries);
}

/* Reported before the driver sees them, so that a crash in a shader names it. A refused submission is an error
 * that the program sees. */
static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    Device *device = device_of(queue);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < submits[i].commandBufferCount; j++)
            report_submitted(device, submits[i].pCommandBuffers[j]);
    return device->next.QueueSubmit(queue, count, submits, fence);
}

#define SUBMIT2(call) \
    static VkResult call(VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence) \
    { \
        Device *device = device_of(queue); \
        for (uint32_t i = 0; i < count; i++) \
            for (uint32_t j = 0; j < submits[i].commandBufferInfoCount; j++) \
                report_submitted(device, submits[i].pCommandBufferInfos[j].commandBuffer); \
        return device->next.call(queue, count, submits, fence); \
    }
SUBMIT2(QueueSubmit2)
SUBMIT2(QueueSubmit2KHR)

#define WAIT(call, parameters, arguments) \
    static VkResult call parameters \
    { \
        Device *device = device_of(handle); \
        VkResult result = device->next.call arguments; \
        if (result == VK_SUCCESS) \
            indirect_collect(device); \
        return result; \
    }
WAIT(WaitForFences, (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout),
     (handle, count, fences, all, timeout))
WAIT(GetFenceStatus, (VkDevice handle, VkFence fence), (handle, fence))
WAIT(QueueWaitIdle, (VkQueue handle), (handle))
WAIT(DeviceWaitIdle, (VkDevice handle), (handle))
WAIT(WaitSemaphores, (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout), (handle, info, timeout))
WAIT(WaitSemaphoresKHR, (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout), (handle, info, timeout))

HOOK(CreateDevice)
HOOK(DestroyDevice)
HOOK(CreateShaderModule)
HOOK(CreateComputePipelines)
HOOK(CreateShadersEXT)
HOOK(BeginCommandBuffer)
HOOK(CmdBindPipeline)
HOOK(CmdBindShadersEXT)
HOOK(CmdDispatch)
HOOK(CmdDispatchBase)
HOOK(CmdDispatchBaseKHR)
HOOK(CmdDispatchIndirect)
HOOK(CmdExecuteCommands)
HOOK(QueueSubmit)
HOOK(QueueSubmit2)
HOOK(QueueSubmit2KHR)
HOOK(CreateBuffer)
HOOK(WaitForFences)
HOOK(GetFenceStatus)
HOOK(QueueWaitIdle)
HOOK(DeviceWaitIdle)
HOOK(WaitSemaphores)
HOOK(WaitSemaphoresKHR)
