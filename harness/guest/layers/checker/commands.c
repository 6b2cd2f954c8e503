/* Command buffers. Vulkan has the program synchronise their use, so they need no lock. */
#include "checker.h"

Commands *commands_of(VkCommandBuffer handle)
{
    Commands *commands = table_get(VK_OBJECT_TYPE_COMMAND_BUFFER, handle, 0);
    if (!commands)
        table_set(VK_OBJECT_TYPE_COMMAND_BUFFER, handle, 0, commands = allocate(NULL, sizeof *commands));
    return commands;
}

void *commands_keep(Commands *commands, const void *data, size_t size)
{
    void *copy = duplicate(data, size);
    if (copy)
        PUSH(commands->owned, copy);
    return copy;
}

void commands_add(VkCommandBuffer handle, Play *play, const void *data, size_t size)
{
    Commands *commands = commands_of(handle);
    PUSH(commands->steps, (Step){play, commands_keep(commands, data, size)});
}

void commands_play(Device *device, VkCommandBuffer handle)
{
    EACH(step, commands_of(handle)->steps)
        step->play(device, step->data);
}

void commands_forget(VkCommandBuffer handle)
{
    Commands *commands = table_set(VK_OBJECT_TYPE_COMMAND_BUFFER, handle, 0, NULL);
    if (!commands)
        return;
    EACH(data, commands->owned)
        free(*data);
    free(commands->owned.items);
    free(commands->steps.items);
    free(commands->gates.items);
    free(commands);
}

/* Every way to reset a command buffer leads here before it can be submitted again. */
static VkResult BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    commands_forget(handle);
    return device_of(handle)->next.BeginCommandBuffer(handle, info);
}
HOOK(BeginCommandBuffer)

static void play_secondary(Device *device, const void *handle)
{
    commands_play(device, *(const VkCommandBuffer *)handle);
}

void say_repeated(Device *device, const void *nothing)
{
    (void)device, (void)nothing;
    say_unchecked(NULL, "races,sync", "one recorded dispatch ran twice in a row, and its runs cannot be told apart");
}

static void add_tags(Commands *commands, uint16_t first, uint16_t last)
{
    commands->first_tag = commands->first_tag ?: first;
    commands->last_tag = last ?: commands->last_tag;
}

static void CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    Commands *commands = commands_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        const Commands *secondary = commands_of(secondaries[i]);
        if (secondary->first_tag && secondary->first_tag == commands->last_tag)
            commands_add(handle, say_repeated, NULL, 0);
        commands_add(handle, play_secondary, &secondaries[i], sizeof *secondaries);
        add_tags(commands, secondary->first_tag, secondary->last_tag);
        EACH(gate, secondary->gates)
            PUSH(commands->gates, *gate);
    }
    device_of(handle)->next.CmdExecuteCommands(handle, count, secondaries);
}
HOOK(CmdExecuteCommands)

static void play_drawing(Device *device, const void *data)
{
    const Pipeline *pipeline = *(const Pipeline *const *)data;
    EACH(program, pipeline->programs)
        note_submitted(device, *program);
    if (pipeline->unchecked)
        say_unchecked(NULL, NULL, pipeline->unchecked);
}

static void play_tracing(Device *device, const void *data)
{
    (void)device, (void)data;
    say_unchecked(NULL, NULL, "the stages of ray tracing pipelines are not instrumented");
}

static void bind(VkCommandBuffer handle, bool compute, const Pipeline *pipeline)
{
    if (compute)
        commands_of(handle)->bound = pipeline;
    else if (pipeline)
        commands_add(handle, play_drawing, &pipeline, sizeof pipeline);
}

static void CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    Device *device = device_of(handle);
    if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        commands_add(handle, play_tracing, NULL, 0);
    else
        bind(handle, point == VK_PIPELINE_BIND_POINT_COMPUTE,
             pipeline_of(device, VK_OBJECT_TYPE_PIPELINE, ID(pipeline)));
    device->next.CmdBindPipeline(handle, point, pipeline);
}
HOOK(CmdBindPipeline)

static void CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                              const VkShaderEXT *shaders)
{
    Device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        bind(handle, stages[i] == VK_SHADER_STAGE_COMPUTE_BIT,
             shaders ? pipeline_of(device, VK_OBJECT_TYPE_SHADER_EXT, ID(shaders[i])) : NULL);
    device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}
HOOK(CmdBindShadersEXT)

static void add_dispatch(VkCommandBuffer handle, const char *command, bool has_arguments)
{
    Commands *commands = commands_of(handle);
    if (!commands->bound)
        return;
    uint16_t tag = trace_tag(device_of(handle), handle);
    Dispatch dispatch = {command, commands->bound, {{0}}, commands->descriptor_buffers, tag, has_arguments};
    add_tags(commands, tag, tag);
    memcpy(dispatch.sets, commands->sets, sizeof dispatch.sets);
    commands_add(handle, dispatch_play, &dispatch, sizeof dispatch);
}

static void CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    if (x && y && z)
        add_dispatch(handle, "vkCmdDispatch", false);
    device_of(handle)->next.CmdDispatch(handle, x, y, z);
}
HOOK(CmdDispatch)

static void CmdDispatchBase(VkCommandBuffer handle, uint32_t x0, uint32_t y0, uint32_t z0, uint32_t x, uint32_t y,
                            uint32_t z)
{
    if (x && y && z)
        add_dispatch(handle, "vkCmdDispatchBase", false);
    EITHER(device_of(handle), CmdDispatchBase, KHR)(handle, x0, y0, z0, x, y, z);
}
HOOK(CmdDispatchBase)
HOOK_AS(CmdDispatchBaseKHR, CmdDispatchBase)

static void CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    add_dispatch(handle, "vkCmdDispatchIndirect", add_dispatch_arguments(handle, buffer, offset));
    device_of(handle)->next.CmdDispatchIndirect(handle, buffer, offset);
}
HOOK(CmdDispatchIndirect)

static void play_generated(Device *device, const void *nothing)
{
    (void)device, (void)nothing;
    say_unchecked(NULL, NULL, "commands that the device generates are not followed");
}

static void CmdExecuteGeneratedCommandsEXT(VkCommandBuffer handle, VkBool32 prepared,
                                           const VkGeneratedCommandsInfoEXT *info)
{
    commands_add(handle, play_generated, NULL, 0);
    device_of(handle)->next.CmdExecuteGeneratedCommandsEXT(handle, prepared, info);
}
HOOK(CmdExecuteGeneratedCommandsEXT)
