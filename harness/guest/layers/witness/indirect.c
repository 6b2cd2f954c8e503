/* The commands whose sizes lie in a buffer, and conditional rendering. They are taken at the witness's lower end, where
 * a buffer has the driver's handle. */
#include "witness.h"

#include <stddef.h>

enum { WORD = sizeof(uint32_t), MOST_BYTES = 16 << 20 /* of one command's records; later ones are not counted */ };

/* Each of `count` records starts with `sizes` words, and does work if none of those is 0. */
static Work records(Kind kind, VkBuffer buffer, VkDeviceSize offset, uint32_t sizes, uint32_t count, uint32_t stride)
{
    stride = count > 1 ? stride / WORD * WORD : 0;
    count = MIN(count, MOST_BYTES / MAX(stride, WORD) + 1);
    Argument all = {buffer, offset, .size = (VkDeviceSize)(count - 1) * stride + sizes * WORD};
    return (Work){.kind = kind, .count = buffer ? count : 0, {[RECORDS] = all}, stride / WORD, sizes, .least = 1};
}

static void CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    work_record(handle, records(DISPATCH, buffer, offset, 3, 1, 0));
    driver_of(handle)->CmdDispatchIndirect(handle, buffer, offset);
}
LOWER(CmdDispatchIndirect)

#define DRAW_INDIRECT(call, sizes) \
    static void call(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, uint32_t count, uint32_t stride) \
    { \
        work_record(handle, records(DRAW, buffer, offset, sizes, count, stride)); \
        driver_of(handle)->call(handle, buffer, offset, count, stride); \
    } \
    LOWER(call)
DRAW_INDIRECT(CmdDrawIndirect, 2)
DRAW_INDIRECT(CmdDrawIndexedIndirect, 2)
DRAW_INDIRECT(CmdDrawMeshTasksIndirectEXT, 3)
DRAW_INDIRECT(CmdDrawMeshTasksIndirectNV, 1)

#define DRAW_COUNTED(call, sizes) \
    static void call(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkBuffer counter, \
                     VkDeviceSize counter_offset, uint32_t most, uint32_t stride) \
    { \
        Work work = records(DRAW, buffer, offset, sizes, most, stride); \
        work.arguments[NUMBER] = (Argument){counter, counter_offset, .size = WORD}; \
        work_record(handle, work); \
        driver_of(handle)->call(handle, buffer, offset, counter, counter_offset, most, stride); \
    } \
    LOWER(call)
DRAW_COUNTED(CmdDrawIndirectCount, 2)
DRAW_COUNTED(CmdDrawIndirectCountKHR, 2)
DRAW_COUNTED(CmdDrawIndirectCountAMD, 2)
DRAW_COUNTED(CmdDrawIndexedIndirectCount, 2)
DRAW_COUNTED(CmdDrawIndexedIndirectCountKHR, 2)
DRAW_COUNTED(CmdDrawIndexedIndirectCountAMD, 2)
DRAW_COUNTED(CmdDrawMeshTasksIndirectCountEXT, 3)
DRAW_COUNTED(CmdDrawMeshTasksIndirectCountNV, 1)

/* The counter holds bytes, which must be enough for one vertex. */
static void CmdDrawIndirectByteCountEXT(VkCommandBuffer handle, uint32_t instances, uint32_t first, VkBuffer counter,
                                        VkDeviceSize offset, uint32_t skipped, uint32_t stride)
{
    Work work = records(DRAW, counter, offset, 1, instances != 0, 0);
    work.least = (uint64_t)skipped + stride;
    work_record(handle, work);
    driver_of(handle)->CmdDrawIndirectByteCountEXT(handle, instances, first, counter, offset, skipped, stride);
}
LOWER(CmdDrawIndirectByteCountEXT)

static void record_trace(VkCommandBuffer handle, VkDeviceAddress sizes)
{
    Argument found = argument_at(device_of(handle), sizes, sizeof(VkTraceRaysIndirectCommandKHR));
    work_record(handle, records(TRACE, found.buffer, found.offset, 3, 1, 0));
}

static void CmdTraceRaysIndirectKHR(VkCommandBuffer handle, Table generation, Table miss, Table hit, Table callable,
                                    VkDeviceAddress address)
{
    record_trace(handle, address);
    driver_of(handle)->CmdTraceRaysIndirectKHR(handle, generation, miss, hit, callable, address);
}
LOWER(CmdTraceRaysIndirectKHR)

static void CmdTraceRaysIndirect2KHR(VkCommandBuffer handle, VkDeviceAddress address)
{
    record_trace(handle, address + offsetof(VkTraceRaysIndirectCommand2KHR, width));
    driver_of(handle)->CmdTraceRaysIndirect2KHR(handle, address);
}
LOWER(CmdTraceRaysIndirect2KHR)

static void CmdBeginConditionalRenderingEXT(VkCommandBuffer handle, const VkConditionalRenderingBeginInfoEXT *info)
{
    Commands *commands = commands_of(handle);
    if (commands) {
        commands->predicate = (Argument){info->buffer, info->offset, .size = WORD};
        commands->inverted = info->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;
    }
    driver_of(handle)->CmdBeginConditionalRenderingEXT(handle, info);
}
LOWER(CmdBeginConditionalRenderingEXT)

static void CmdEndConditionalRenderingEXT(VkCommandBuffer handle)
{
    Commands *commands = commands_of(handle);
    if (commands)
        commands->predicate = (Argument){0};
    driver_of(handle)->CmdEndConditionalRenderingEXT(handle);
}
LOWER(CmdEndConditionalRenderingEXT)
