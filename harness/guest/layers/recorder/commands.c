/* Command buffers and their dispatches. An entry stays until its handle starts another recording. */
#include "recorder.h"

static Commands *commands_of(VkCommandBuffer handle)
{
    return table_get(VK_OBJECT_TYPE_COMMAND_BUFFER, device_of(handle), ID(handle));
}

State *state_of(VkCommandBuffer handle) { return &commands_of(handle)->state; }

void bound_set_clear(BoundSet *bound)
{
    set_free(bound->pushed);
    free(bound->dynamic);
    *bound = (BoundSet){0};
}

static void state_clear(State *state)
{
    for (int i = 0; i < MOST_SETS; i++)
        bound_set_clear(&state->sets[i]);
}

void commands_free(void *data)
{
    Commands *commands = data;
    if (!commands)
        return;
    EACH(dispatch, commands->dispatches) {
        state_clear(&(*dispatch)->state);
        free(*dispatch);
    }
    state_clear(&commands->state);
    free(commands->dispatches.items);
    free(commands);
}

static VkResult AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.AllocateCommandBuffers(handle, info, out);
    Commands fresh = {.secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY};
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++)
        commands_free(table_set(VK_OBJECT_TYPE_COMMAND_BUFFER, device, ID(out[i]), duplicate(&fresh, sizeof fresh)));
    return result;
}
HOOK(AllocateCommandBuffers)

static VkResult BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    Device *device = device_of(handle);
    Commands fresh = {.secondary = commands_of(handle)->secondary};
    const VkCommandBufferInheritanceConditionalRenderingInfoEXT *inherited =
        find_next(fresh.secondary ? info->pInheritanceInfo : NULL,
                  VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);
    fresh.state.inherits_condition = inherited && inherited->conditionalRenderingEnable;
    commands_free(table_set(VK_OBJECT_TYPE_COMMAND_BUFFER, device, ID(handle), duplicate(&fresh, sizeof fresh)));
    return device->next.BeginCommandBuffer(handle, info);
}
HOOK(BeginCommandBuffer)

/* Gives the dispatch a copy of the state, and a stop. False if it is not recorded. */
static bool stop_before(VkCommandBuffer handle, Dispatch dispatch)
{
    if (!device_of(handle)->own->stops || !is_heard())
        return false;
    Commands *commands = commands_of(handle);
    dispatch.state = commands->state;
    for (BoundSet *bound = dispatch.state.sets; bound < dispatch.state.sets + MOST_SETS; bound++) {
        bound->pushed = set_copy(bound->pushed);
        bound->dynamic = duplicate(bound->dynamic, bound->dynamic_count * sizeof *bound->dynamic);
    }
    Dispatch *kept = duplicate(&dispatch, sizeof dispatch);
    PUSH(commands->dispatches, kept);
    stop_at(handle, kept);
    return true;
}

static void CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    bool recorded = stop_before(handle, (Dispatch){.groups = {x, y, z}});
    device_of(handle)->next.CmdDispatch(handle, x, y, z);
    if (recorded)
        stop_at(handle, NULL);
}
HOOK(CmdDispatch)

static void CmdDispatchBase(VkCommandBuffer handle, uint32_t x0, uint32_t y0, uint32_t z0, uint32_t x, uint32_t y,
                            uint32_t z)
{
    bool recorded = stop_before(handle, (Dispatch){.base = {x0, y0, z0}, .groups = {x, y, z}});
    EITHER(device_of(handle), CmdDispatchBase, KHR)(handle, x0, y0, z0, x, y, z);
    if (recorded)
        stop_at(handle, NULL);
}
HOOK(CmdDispatchBase)
HOOK_AS(CmdDispatchBaseKHR, CmdDispatchBase)

static void CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    bool recorded = stop_before(handle, (Dispatch){.indirect = buffer, .indirect_offset = offset});
    device_of(handle)->next.CmdDispatchIndirect(handle, buffer, offset);
    if (recorded)
        stop_at(handle, NULL);
}
HOOK(CmdDispatchIndirect)

static void CmdBeginConditionalRenderingEXT(VkCommandBuffer handle, const VkConditionalRenderingBeginInfoEXT *info)
{
    state_of(handle)->condition = *info;
    device_of(handle)->next.CmdBeginConditionalRenderingEXT(handle, info);
}
HOOK(CmdBeginConditionalRenderingEXT)

static void CmdEndConditionalRenderingEXT(VkCommandBuffer handle)
{
    state_of(handle)->condition.buffer = VK_NULL_HANDLE;
    device_of(handle)->next.CmdEndConditionalRenderingEXT(handle);
}
HOOK(CmdEndConditionalRenderingEXT)
