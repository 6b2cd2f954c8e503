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
    free(commands->endings.items);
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
    say_unchecked(NULL, "races,sync",
                  "one recorded dispatch or draw ran twice in a row, and its runs cannot be told apart");
}

void commands_add_tags(Commands *commands, uint16_t first, uint16_t last)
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
        commands_add_tags(commands, secondary->first_tag, secondary->last_tag);
        EACH(gate, secondary->gates)
            PUSH(commands->gates, *gate);
    }
    device_of(handle)->next.CmdExecuteCommands(handle, count, secondaries);
}
HOOK(CmdExecuteCommands)

static void play_tracing(Device *device, const void *data)
{
    (void)device, (void)data;
    say_unchecked(NULL, NULL, "the stages of ray tracing pipelines are not instrumented");
}

static void bind_for_draws(Commands *commands, const Pipeline *pipeline, bool shader_objects)
{
    for (int stage = 0; stage < SHADERS; stage++)
        if (stage != COMPUTE_SHADER)
            commands->bound[stage] = pipeline;
    commands->shader_objects = shader_objects;
}

static void CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    Device *device = device_of(handle);
    Commands *commands = commands_of(handle);
    const Pipeline *own = pipeline_of(device, VK_OBJECT_TYPE_PIPELINE, ID(pipeline));
    if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        commands_add(handle, play_tracing, NULL, 0);
    else if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        commands->bound[COMPUTE_SHADER] = own;
    else {
        bind_for_draws(commands, own, false);
        if (own)
            state_take(&commands->state, &own->state);
    }
    device->next.CmdBindPipeline(handle, point, pipeline);
}
HOOK(CmdBindPipeline)

static void CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                              const VkShaderEXT *shaders)
{
    Device *device = device_of(handle);
    Commands *commands = commands_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        if (stages[i] != VK_SHADER_STAGE_COMPUTE_BIT && !commands->shader_objects)
            bind_for_draws(commands, NULL, true);
        commands->bound[__builtin_ctz(stages[i]) % SHADERS] =
            shaders ? pipeline_of(device, VK_OBJECT_TYPE_SHADER_EXT, ID(shaders[i])) : NULL;
    }
    device->next.CmdBindShadersEXT(handle, count, stages, shaders);
}
HOOK(CmdBindShadersEXT)

static void play_generated(Device *device, const void *nothing)
{
    (void)device, (void)nothing;
    say_unchecked(NULL, NULL, "commands that the device generates are not followed");
}

static void CmdExecuteGeneratedCommandsEXT(VkCommandBuffer handle, VkBool32 prepared,
                                           const VkGeneratedCommandsInfoEXT *info)
{
    if (device_of(handle)->own->trace) /* so that their records are not taken for those of the command before */
        trace_tag(device_of(handle), handle, true);
    commands_add(handle, play_generated, NULL, 0);
    device_of(handle)->next.CmdExecuteGeneratedCommandsEXT(handle, prepared, info);
}
HOOK(CmdExecuteGeneratedCommandsEXT)
