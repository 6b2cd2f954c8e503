/* What the barriers, semaphores and waits so far have ordered. */
#include "memory.h"

#define BIT(stage) (1u << (stage))
#define STAGE(name) VK_PIPELINE_STAGE_2_##name##_BIT
#define ACCESS(name) VK_ACCESS_2_##name##_BIT

static const VkAccessFlags2 MASKS[KINDS] = {
    [STORAGE_WRITE] = ACCESS(MEMORY_WRITE) | ACCESS(SHADER_WRITE) | ACCESS(SHADER_STORAGE_WRITE),
    [TRANSFER_WRITE] = ACCESS(MEMORY_WRITE) | ACCESS(TRANSFER_WRITE),
    [STORAGE_READ] =
        ACCESS(MEMORY_READ) | ACCESS(SHADER_READ) | ACCESS(SHADER_STORAGE_READ) | ACCESS(SHADER_SAMPLED_READ),
    [UNIFORM_READ] = ACCESS(MEMORY_READ) | ACCESS(UNIFORM_READ),
    [TRANSFER_READ] = ACCESS(MEMORY_READ) | ACCESS(TRANSFER_READ),
    [INDIRECT_READ] = ACCESS(MEMORY_READ) | ACCESS(INDIRECT_COMMAND_READ),
};

/* `all` is the end of the pipe that stands for all stages on this side of a dependency. */
static unsigned stages_in(VkPipelineStageFlags2 mask, VkPipelineStageFlags2 all)
{
    const VkPipelineStageFlags2 transfer = STAGE(TRANSFER) | STAGE(COPY) | STAGE(CLEAR) | STAGE(BLIT) | STAGE(RESOLVE);
    const VkPipelineStageFlags2 known = transfer | STAGE(DRAW_INDIRECT) | STAGE(COMPUTE_SHADER) | STAGE(TOP_OF_PIPE) |
                                        STAGE(BOTTOM_OF_PIPE) | STAGE(HOST);
    if (mask & (all | STAGE(ALL_COMMANDS)))
        return BIT(STAGES) - 1;
    return (mask & (STAGE(DRAW_INDIRECT) | STAGE(ALL_GRAPHICS)) ? BIT(INDIRECT) : 0) |
           (mask & STAGE(COMPUTE_SHADER) ? BIT(COMPUTE) : 0) | (mask & transfer ? BIT(TRANSFER) : 0) |
           (mask & ~known ? BIT(OTHER_STAGES) : 0);
}

Order *order_new(void) { return duplicate(&(Order){.time = 1}, sizeof(Order)); }

Scope scope_now(Device *device, VkPipelineStageFlags2 mask)
{
    const Order *order = device->own->order;
    unsigned stages = stages_in(mask, STAGE(BOTTOM_OF_PIPE)) | BIT(TOP);
    if (stages & (BIT(COMPUTE) | BIT(OTHER_STAGES)))
        stages |= BIT(INDIRECT);
    Scope scope = {.time = order->time};
    for (int own = 0; own < FOLLOWED; own++)
        for (int link = 0; link < STAGES; link++)
            if (stages & BIT(link))
                scope.reach[own] = MAX(scope.reach[own], link == own ? order->time : order->ran[own][link]);
    return scope;
}

static void raise_limit(uint64_t *limit, uint64_t time) { *limit = MAX(*limit, time); }

void scope_depend(Device *device, const Scope *scope, const Barrier *barrier)
{
    Order *order = device->own->order;
    unsigned from = stages_in(barrier->from, STAGE(BOTTOM_OF_PIPE)), to = stages_in(barrier->to, STAGE(TOP_OF_PIPE));
    unsigned later = to & BIT(INDIRECT) ? to | BIT(COMPUTE) | BIT(OTHER_STAGES) : to;
    for (int own = 0; own < FOLLOWED; own++)
        for (int stage = 0; stage < STAGES; stage++)
            if (later & BIT(stage))
                raise_limit(&order->ran[own][stage], scope->reach[own]);
    History *history =
        barrier->span.size ? table_get(VK_OBJECT_TYPE_DEVICE_MEMORY, order, ID(barrier->span.memory)) : NULL;
    Range range = {barrier->span.start, barrier->span.start + barrier->span.size};
    for (Kind write = 0; write < WRITES; write++) {
        uint64_t limit = scope->reach[stage_of(write)];
        for (Kind kind = 0; kind < KINDS; kind++) {
            bool applies = kind < WRITES ? kind == write && from & BIT(stage_of(kind)) && barrier->flushed & MASKS[kind]
                                         : to & BIT(stage_of(kind)) && barrier->shown & MASKS[kind];
            if (applies && barrier->global)
                raise_limit(kind == write ? &order->available[write] : &order->shown[write][kind], limit);
            else if (applies && history && history->latest[write] && limit > order->waited)
                marks_raise(kind == write ? &history->available[write] : &history->shown[write][kind], range, limit);
        }
    }
}

History *history_of(Device *device, VkDeviceMemory memory)
{
    Order *order = device->own->order;
    History *history = table_get(VK_OBJECT_TYPE_DEVICE_MEMORY, order, ID(memory));
    if (!history) {
        history = duplicate(&(History){.memory = memory}, sizeof *history);
        table_set(VK_OBJECT_TYPE_DEVICE_MEMORY, order, ID(memory), history);
        PUSH(order->histories, history);
    }
    return history;
}

static void history_free(Order *order, size_t index)
{
    History *history = order->histories.items[index];
    order->histories.items[index] = order->histories.items[--order->histories.length];
    table_set(VK_OBJECT_TYPE_DEVICE_MEMORY, order, ID(history->memory), NULL);
    marks_clear(&history->writes);
    for (int stage = 0; stage < FOLLOWED; stage++)
        marks_clear(&history->reads[stage]);
    for (Kind write = 0; write < WRITES; write++) {
        marks_clear(&history->available[write]);
        for (Kind read = WRITES; read < KINDS; read++)
            marks_clear(&history->shown[write][read]);
    }
    free(history);
}

void history_forget(Device *device, VkDeviceMemory memory)
{
    Order *order = device->own->order;
    for (size_t i = order->histories.length; i--;)
        if (order->histories.items[i]->memory == memory)
            history_free(order, i);
}

/* The handler of page faults asks this without the lock. */
uint64_t time_waited(const Device *device) { return __atomic_load_n(&device->own->order->waited, __ATOMIC_RELAXED); }

void host_has_waited(Device *device, uint64_t time)
{
    Order *order = device->own->order;
    if (!device->own->sync || time <= order->waited)
        return;
    __atomic_store_n(&order->waited, time, __ATOMIC_RELAXED);
    for (size_t i = order->histories.length; i--;) {
        const History *history = order->histories.items[i];
        uint64_t latest = 0;
        for (Kind kind = 0; kind < KINDS; kind++)
            latest = MAX(latest, history->latest[kind]);
        if (history->latest[STORAGE_WRITE] || history->latest[TRANSFER_WRITE])
            guard_waited(device, history->memory, MAX(history->latest[STORAGE_WRITE], history->latest[TRANSFER_WRITE]));
        if (latest < time)
            history_free(order, i);
    }
}

void order_free(Order *order)
{
    while (order->histories.length)
        history_free(order, 0);
    free(order->histories.items);
    free(order);
}
