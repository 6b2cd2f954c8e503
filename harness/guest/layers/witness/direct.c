/* The commands whose sizes the program gives itself. An extension's call is passed on under its own name, since the
 * validation layer tells it from the promoted one. */
#include "witness.h"

#define UNWRAP(...) __VA_ARGS__
#define DIRECT(call, what, number, parameters, arguments) \
    static void call(VkCommandBuffer handle, UNWRAP parameters) \
    { \
        work_record(handle, (Work){.kind = what, .count = number}); \
        device_of(handle)->next.call(handle, UNWRAP arguments); \
    } \
    HOOK(call)

static bool filled(uint32_t x, uint32_t y, uint32_t z) { return x && y && z; }

#define GROUPS(call, what) DIRECT(call, what, filled(x, y, z), (uint32_t x, uint32_t y, uint32_t z), (x, y, z))
GROUPS(CmdDispatch, DISPATCH)
GROUPS(CmdDrawMeshTasksEXT, DRAW)

#define DISPATCH_BASE(call) \
    DIRECT(call, DISPATCH, filled(x, y, z), \
           (uint32_t x0, uint32_t y0, uint32_t z0, uint32_t x, uint32_t y, uint32_t z), (x0, y0, z0, x, y, z))
DISPATCH_BASE(CmdDispatchBase)
DISPATCH_BASE(CmdDispatchBaseKHR)

DIRECT(CmdDraw, DRAW, filled(vertices, instances, 1),
       (uint32_t vertices, uint32_t instances, uint32_t first, uint32_t first_instance),
       (vertices, instances, first, first_instance))

DIRECT(CmdDrawIndexed, DRAW, filled(indices, instances, 1),
       (uint32_t indices, uint32_t instances, uint32_t first, int32_t offset, uint32_t first_instance),
       (indices, instances, first, offset, first_instance))

DIRECT(CmdDrawMeshTasksNV, DRAW, tasks != 0, (uint32_t tasks, uint32_t first), (tasks, first))

/* Both kinds of structure have the number of vertices in their second word. */
static uint64_t busy_draws(const void *draws, uint32_t count, uint32_t stride, uint32_t instances)
{
    uint64_t busy = 0;
    for (size_t i = 0; instances && i < count; i++)
        busy += ((const VkMultiDrawInfoEXT *)((const char *)draws + i * stride))->vertexCount != 0;
    return busy;
}

DIRECT(CmdDrawMultiEXT, DRAW, busy_draws(draws, count, stride, instances),
       (uint32_t count, const VkMultiDrawInfoEXT *draws, uint32_t instances, uint32_t first, uint32_t stride),
       (count, draws, instances, first, stride))

DIRECT(CmdDrawMultiIndexedEXT, DRAW, busy_draws(draws, count, stride, instances),
       (uint32_t count, const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances, uint32_t first, uint32_t stride,
        const int32_t *offset),
       (count, draws, instances, first, stride, offset))

DIRECT(CmdTraceRaysKHR, TRACE, filled(x, y, z),
       (Table generation, Table miss, Table hit, Table callable, uint32_t x, uint32_t y, uint32_t z),
       (generation, miss, hit, callable, x, y, z))

DIRECT(CmdTraceRaysNV, TRACE, filled(x, y, z),
       (VkBuffer generation, VkDeviceSize generation_at, VkBuffer miss, VkDeviceSize miss_at, VkDeviceSize miss_stride,
        VkBuffer hit, VkDeviceSize hit_at, VkDeviceSize hit_stride, VkBuffer callable, VkDeviceSize callable_at,
        VkDeviceSize callable_stride, uint32_t x, uint32_t y, uint32_t z),
       (generation, generation_at, miss, miss_at, miss_stride, hit, hit_at, hit_stride, callable, callable_at,
        callable_stride, x, y, z))

/* The device makes these commands, so nothing is known of them. */
#define EXECUTE_GENERATED(suffix) \
    DIRECT(CmdExecuteGeneratedCommands##suffix, GENERATED, 1, \
           (VkBool32 preprocessed, const VkGeneratedCommandsInfo##suffix *info), (preprocessed, info))
EXECUTE_GENERATED(EXT)
EXECUTE_GENERATED(NV)
