/* Command buffers, and the work that is recorded in each. */
#include "witness.h"

Commands *commands_of(VkCommandBuffer handle) { return table_get(VK_OBJECT_TYPE_COMMAND_BUFFER, handle, 0); }

Reading *commands_read(Device *device, Commands *commands, Argument argument)
{
    pthread_mutex_lock(&device->own->lock);
    Reading *reading = reading_record(device, commands->handle, argument);
    pthread_mutex_unlock(&device->own->lock);
    if (reading)
        PUSH(commands->readings, reading);
    return reading;
}

/* Work that the device may skip is no evidence without its reading, so it is left out if there is no memory for one. */
void commands_add(Device *device, Commands *commands, Work work)
{
    if (commands->predicate.buffer && !work.generated) {
        if (!commands->condition && !(commands->condition = commands_read(device, commands, commands->predicate)))
            return;
        work.condition = commands->condition;
    }
    for (size_t i = 0; !work.groups && i < commands->work.length; i++) {
        Work *same = &commands->work.items[i];
        if (same->shader == work.shader && !same->groups && same->condition == work.condition &&
            same->generated == work.generated) {
            same->count += work.count;
            return;
        }
    }
    PUSH(commands->work, work);
}

/* This and the next need the lock. */
static void reset(Device *device, Commands *commands)
{
    if (commands->readings.length)
        report_finished(device);
    EACH(reading, commands->readings) {
        stop_awaiting(device, *reading);
        PUSH(device->own->spare, *reading);
    }
    free(commands->readings.items);
    free(commands->work.items);
    *commands = (Commands){.handle = commands->handle, .pool = commands->pool, .index = commands->index};
}

static void release(Device *device, Commands *commands)
{
    struct Own *own = device->own;
    reset(device, commands);
    Commands *last = own->commands.items[--own->commands.length];
    own->commands.items[last->index = commands->index] = last;
    free(table_set(VK_OBJECT_TYPE_COMMAND_BUFFER, commands->handle, 0, NULL));
}

void commands_free_all(Device *device)
{
    while (device->own->commands.length)
        release(device, device->own->commands.items[0]);
    free(device->own->commands.items);
}

static VkResult AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out)
{
    Device *device = device_of(handle);
    struct Own *own = device->own;
    VkResult result = device->next.AllocateCommandBuffers(handle, info, out);
    pthread_mutex_lock(&own->lock);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        Commands *commands = allocate(NULL, sizeof *commands);
        *commands = (Commands){.handle = out[i], .pool = info->commandPool, .index = own->commands.length};
        PUSH(own->commands, commands);
        table_set(VK_OBJECT_TYPE_COMMAND_BUFFER, out[i], 0, commands);
    }
    pthread_mutex_unlock(&own->lock);
    return result;
}
HOOK(AllocateCommandBuffers)

static void FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count, const VkCommandBuffer *freed)
{
    Device *device = device_of(handle);
    pthread_mutex_lock(&device->own->lock);
    for (uint32_t i = 0; i < count; i++) {
        Commands *commands = commands_of(freed[i]);
        if (commands)
            release(device, commands);
    }
    pthread_mutex_unlock(&device->own->lock);
    device->next.FreeCommandBuffers(handle, pool, count, freed);
}
HOOK(FreeCommandBuffers)

static void DestroyCommandPool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    struct Own *own = device->own;
    pthread_mutex_lock(&own->lock);
    for (size_t i = own->commands.length; i--;)
        if (own->commands.items[i]->pool == pool)
            release(device, own->commands.items[i]);
    pthread_mutex_unlock(&own->lock);
    device->next.DestroyCommandPool(handle, pool, memory);
}
HOOK(DestroyCommandPool)

/* Every way to reset a command buffer leads here before it can be submitted again. */
static VkResult BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    Device *device = device_of(handle);
    pthread_mutex_lock(&device->own->lock);
    reset(device, commands_of(handle));
    pthread_mutex_unlock(&device->own->lock);
    return device->next.BeginCommandBuffer(handle, info);
}
HOOK(BeginCommandBuffer)

static void CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    Device *device = device_of(handle);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        commands_of(handle)->bound = shader_of(device, VK_OBJECT_TYPE_PIPELINE, ID(pipeline));
    device->next.CmdBindPipeline(handle, point, pipeline);
}
HOOK(CmdBindPipeline)

static void CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                              const VkShaderEXT *shaders)
{
    Device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
            commands_of(handle)->bound = shaders ? shader_of(device, VK_OBJECT_TYPE_SHADER_EXT, ID(shaders[i])) : NULL;
    device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}
HOOK(CmdBindShadersEXT)

static void add_dispatch(Device *device, VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    Commands *commands = commands_of(handle);
    if (x && y && z)
        commands_add(device, commands, (Work){.shader = commands->bound, .count = 1});
}

static void CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    Device *device = device_of(handle);
    add_dispatch(device, handle, x, y, z);
    device->next.CmdDispatch(handle, x, y, z);
}
HOOK(CmdDispatch)

/* An extension's call is passed on under its own name, since the validation layer tells the two apart. */
#define DISPATCH_BASE(call) \
    static void call(VkCommandBuffer handle, uint32_t x0, uint32_t y0, uint32_t z0, uint32_t x, uint32_t y, \
                     uint32_t z) \
    { \
        Device *device = device_of(handle); \
        add_dispatch(device, handle, x, y, z); \
        device->next.call(handle, x0, y0, z0, x, y, z); \
    } \
    HOOK(call)
DISPATCH_BASE(CmdDispatchBase)
DISPATCH_BASE(CmdDispatchBaseKHR)

#define GENERATED(suffix) \
    static void CmdExecuteGeneratedCommands##suffix(VkCommandBuffer handle, VkBool32 preprocessed, \
                                                    const VkGeneratedCommandsInfo##suffix *info) \
    { \
        Device *device = device_of(handle); \
        commands_add(device, commands_of(handle), (Work){.count = 1, .generated = true}); \
        device->next.CmdExecuteGeneratedCommands##suffix(handle, preprocessed, info); \
    } \
    HOOK(CmdExecuteGeneratedCommands##suffix)
GENERATED(EXT)
GENERATED(NV)

static void CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    Device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        const Commands *secondary = commands_of(secondaries[i]);
        EACH(work, secondary->work)
            commands_add(device, commands_of(handle), *work);
    }
    device->next.CmdExecuteCommands(handle, count, secondaries);
}
HOOK(CmdExecuteCommands)
