/* Dispatches and draws: what is kept of one when it is recorded, and how its records are judged as it runs. */
#include "checker.h"

static bool has_accesses(const Program *program) { return program->stage == COMPUTE_SHADER || program->variable_count; }

static void read_records(Device *device, const Run *run)
{
    Reader *readers[SHADERS] = {0};
    Touches touches = {0};
    device->own->turn++;
    for (Record record; trace_next(device, run->tag, &record);) {
        int stage = run->programs[COMPUTE_SHADER] ? COMPUTE_SHADER : SHADER(record.invocation);
        Program *program = run->programs[stage];
        if (program && record.site < program->site_count)
            reader_take(readers[stage] ?: (readers[stage] = reader_new(device, run, program)), &record);
    }
    for (int stage = 0; stage < SHADERS; stage++)
        if (readers[stage])
            reader_end(readers[stage], &touches);
    races_end(device);
    if (device->own->sync)
        order_run(device, run, &touches);
    EACH(touch, touches) {
        free(touch->ranges.items);
        free(touch->reaches.items);
    }
    free(touches.items);
}

static void play_run(Device *device, const void *data)
{
    const Run *run = data;
    if (run->unchecked)
        say_unchecked(NULL, NULL, run->unchecked);
    for (int stage = 0; stage < SHADERS; stage++) {
        Program *program = run->programs[stage];
        if (program)
            note_submitted(device, program);
        if (program && run->descriptor_buffers && has_accesses(program))
            say_unchecked(program->shader, stage == COMPUTE_SHADER ? "races,bounds,sync" : "races,sync",
                          "its buffers are bound through descriptor buffers");
    }
    if (run->tag)
        read_records(device, run);
}

void add_run(VkCommandBuffer handle, VkPipelineBindPoint point, Run run)
{
    Commands *commands = commands_of(handle);
    bool draws = point == VK_PIPELINE_BIND_POINT_GRAPHICS, known = false, instrumented = false;
    for (int stage = 0; stage < SHADERS; stage++) {
        const Pipeline *pipeline = draws == (stage != COMPUTE_SHADER) ? commands->bound[stage] : NULL;
        if (!pipeline)
            continue;
        known = true;
        run.programs[stage] = pipeline->programs[stage];
        run.unchecked = run.unchecked ?: pipeline->unchecked;
        instrumented |= run.programs[stage] && run.programs[stage]->words;
    }
    if (!known)
        return;
    run.tag = instrumented ? trace_tag(device_of(handle), handle, draws) : 0;
    run.descriptor_buffers = commands->descriptor_buffers[point];
    memcpy(run.sets, commands->sets[point], sizeof run.sets);
    commands_add_tags(commands, run.tag, run.tag);
    commands_add(handle, play_run, &run, sizeof run);
}

static void add_dispatch(VkCommandBuffer handle, const char *command, bool has_arguments)
{
    add_run(handle, VK_PIPELINE_BIND_POINT_COMPUTE, (Run){.command = command, .has_arguments = has_arguments});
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
    add_dispatch(handle, "vkCmdDispatchIndirect",
                 add_arguments(handle, "vkCmdDispatchIndirect (for its arguments)", buffer, offset,
                               sizeof(VkDispatchIndirectCommand), 1, 0));
    device_of(handle)->next.CmdDispatchIndirect(handle, buffer, offset);
}
HOOK(CmdDispatchIndirect)
