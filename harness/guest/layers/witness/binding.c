/* The pipelines and shader objects that a command buffer has bound, and which of their modules a command runs. */
#include "witness.h"

static const Program *for_drawing(Device *device, const Bound *bound)
{
    const Stage *all = bound->graphics ? bound->graphics->stages : bound->objects;
    size_t count = bound->graphics ? bound->graphics->length : COUNT(bound->objects);
    Stages run = {0};
    for (size_t i = 0; i < count; i++)
        if (all[i].stage && !(bound->discards && all[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT))
            PUSH(run, all[i]);
    const Program *program = program_of(device, run.items, run.length);
    free(run.items);
    return program;
}

const Program *bound_for(Device *device, Bound *bound, Kind kind)
{
    switch (kind) {
    case DISPATCH:
        return bound->compute;
    case TRACE:
        return bound->tracing;
    case DRAW:
        if (bound->graphics && !bound->discards)
            return bound->graphics;
        return bound->drawing = bound->drawing ?: for_drawing(device, bound);
    default:
        return NULL;
    }
}

static void CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline bound_pipeline)
{
    Device *device = device_of(handle);
    Bound *bound = &commands_of(handle)->bound;
    const Pipeline *pipeline = pipeline_of(device, bound_pipeline) ?: &(Pipeline){0};
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        bound->compute = pipeline->program;
    else if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        bound->tracing = pipeline->program;
    else if (point == VK_PIPELINE_BIND_POINT_GRAPHICS)
        *bound = (Bound){bound->compute, bound->tracing, pipeline->program,
                         .discards = pipeline->discard ? pipeline->discard == DISCARD_ON : bound->discards};
    device->next.CmdBindPipeline(handle, point, bound_pipeline);
}
HOOK(CmdBindPipeline)

static void CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                              const VkShaderEXT *objects)
{
    Device *device = device_of(handle);
    Bound *bound = &commands_of(handle)->bound;
    for (uint32_t i = 0; i < count; i++) {
        Stage stage = objects && objects[i] ? (Stage){shader_of_object(device, objects[i]), stages[i]} : (Stage){0};
        size_t bit = __builtin_ffs(stages[i]) - 1;
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
            bound->compute = stage.stage ? program_of(device, &stage, 1) : NULL;
        else if (bit < COUNT(bound->objects)) {
            bound->objects[bit] = stage;
            bound->graphics = bound->drawing = NULL;
        }
    }
    device->next.CmdBindShadersEXT(handle, count, stages, objects);
}
HOOK(CmdBindShadersEXT)

#define SET_DISCARD(call) \
    static void call(VkCommandBuffer handle, VkBool32 discards) \
    { \
        Bound *bound = &commands_of(handle)->bound; \
        bound->discards = discards; \
        bound->drawing = NULL; \
        device_of(handle)->next.call(handle, discards); \
    } \
    HOOK(call)
SET_DISCARD(CmdSetRasterizerDiscardEnable)
SET_DISCARD(CmdSetRasterizerDiscardEnableEXT)
