/* The commands that draw. */
#include "checker.h"

static void add_draw(VkCommandBuffer handle, const char *command, bool has_arguments)
{
    Commands *commands = commands_of(handle);
    const State *state = &commands->state;
    Stream streams[MOST_ATTRIBUTES];
    Run run = {.command = command, .has_arguments = has_arguments, .stored = state->masks & ~state->disabled};
    for (uint32_t i = 0; device_of(handle)->own->sync && i < state->attribute_count; i++) {
        Attribute each = state->attributes[i];
        Span all = commands->vertices[each.binding];
        if (each.offset < all.size)
            streams[run.stream_count++] = (Stream){{all.memory, all.start + each.offset, all.size - each.offset},
                                                   each.size,
                                                   state->strides[each.binding],
                                                   state->per_instance >> each.binding & 1};
    }
    run.streams = commands_keep(commands, streams, run.stream_count * sizeof *streams);
    add_run(handle, VK_PIPELINE_BIND_POINT_GRAPHICS, run);
}

static void CmdDraw(VkCommandBuffer handle, uint32_t count, uint32_t instances, uint32_t first, uint32_t first_instance)
{
    add_draw(handle, "vkCmdDraw", false);
    device_of(handle)->next.CmdDraw(handle, count, instances, first, first_instance);
}
HOOK(CmdDraw)

static void CmdDrawIndexed(VkCommandBuffer handle, uint32_t count, uint32_t instances, uint32_t first, int32_t offset,
                           uint32_t first_instance)
{
    add_draw(handle, "vkCmdDrawIndexed",
             instances && add_indices(handle, "vkCmdDrawIndexed (for its indices)", first, count));
    device_of(handle)->next.CmdDrawIndexed(handle, count, instances, first, offset, first_instance);
}
HOOK(CmdDrawIndexed)

static void CmdDrawMultiEXT(VkCommandBuffer handle, uint32_t count, const VkMultiDrawInfoEXT *draws, uint32_t instances,
                            uint32_t first_instance, uint32_t stride)
{
    add_draw(handle, "vkCmdDrawMultiEXT", false);
    device_of(handle)->next.CmdDrawMultiEXT(handle, count, draws, instances, first_instance, stride);
}
HOOK(CmdDrawMultiEXT)

static void CmdDrawMultiIndexedEXT(VkCommandBuffer handle, uint32_t count, const VkMultiDrawIndexedInfoEXT *draws,
                                   uint32_t instances, uint32_t first_instance, uint32_t stride, const int32_t *offset)
{
    add_draw(handle, "vkCmdDrawMultiIndexedEXT", false);
    device_of(handle)->next.CmdDrawMultiIndexedEXT(handle, count, draws, instances, first_instance, stride, offset);
}
HOOK(CmdDrawMultiIndexedEXT)

static void CmdDrawMeshTasksEXT(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    add_draw(handle, "vkCmdDrawMeshTasksEXT", false);
    device_of(handle)->next.CmdDrawMeshTasksEXT(handle, x, y, z);
}
HOOK(CmdDrawMeshTasksEXT)

static void CmdDrawIndirectByteCountEXT(VkCommandBuffer handle, uint32_t instances, uint32_t first_instance,
                                        VkBuffer buffer, VkDeviceSize offset, uint32_t skipped, uint32_t stride)
{
    add_draw(handle, "vkCmdDrawIndirectByteCountEXT", false);
    device_of(handle)->next.CmdDrawIndirectByteCountEXT(handle, instances, first_instance, buffer, offset, skipped,
                                                        stride);
}
HOOK(CmdDrawIndirectByteCountEXT)

#define DRAW_INDIRECT(call, type) \
    static void call(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, uint32_t count, uint32_t stride) \
    { \
        add_draw( \
            handle, "vk" #call, \
            add_arguments(handle, "vk" #call " (for its arguments)", buffer, offset, sizeof(type), count, stride)); \
        device_of(handle)->next.call(handle, buffer, offset, count, stride); \
    } \
    HOOK(call)
DRAW_INDIRECT(CmdDrawIndirect, VkDrawIndirectCommand)
DRAW_INDIRECT(CmdDrawIndexedIndirect, VkDrawIndexedIndirectCommand)
DRAW_INDIRECT(CmdDrawMeshTasksIndirectEXT, VkDrawMeshTasksIndirectCommandEXT)

/* Only the count is sure to be read. */
#define DRAW_COUNTED(call) \
    static void call(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkBuffer counter, \
                     VkDeviceSize counter_offset, uint32_t most, uint32_t stride) \
    { \
        add_draw(handle, "vk" #call, \
                 add_arguments(handle, "vk" #call " (for its count)", counter, counter_offset, sizeof most, 1, 0)); \
        device_of(handle)->next.call(handle, buffer, offset, counter, counter_offset, most, stride); \
    } \
    HOOK(call)
DRAW_COUNTED(CmdDrawIndirectCount)
DRAW_COUNTED(CmdDrawIndirectCountKHR)
DRAW_COUNTED(CmdDrawIndexedIndirectCount)
DRAW_COUNTED(CmdDrawIndexedIndirectCountKHR)
DRAW_COUNTED(CmdDrawMeshTasksIndirectCountEXT)
