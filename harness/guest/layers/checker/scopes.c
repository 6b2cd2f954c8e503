/* What the barriers, semaphores and waits so far have ordered. */
#include "memory.h"

#define BIT(stage) (1u << (stage))
#define STAGE(name) VK_PIPELINE_STAGE_2_##name##_BIT
#define ACCESS(name) VK_ACCESS_2_##name##_BIT

#define WRITING(more) (ACCESS(MEMORY_WRITE) | more)
#define READING(more) (ACCESS(MEMORY_READ) | more)
#define STORING WRITING(ACCESS(SHADER_WRITE) | ACCESS(SHADER_STORAGE_WRITE))
#define LOADING READING(ACCESS(SHADER_READ) | ACCESS(SHADER_STORAGE_READ) | ACCESS(SHADER_SAMPLED_READ))

const struct KindOfAccess KINDS_OF_ACCESS[KINDS] = {
    [COMPUTE_WRITE] = {COMPUTE, STORING},
    [GEOMETRY_WRITE] = {GEOMETRY, STORING},
    [FRAGMENT_WRITE] = {FRAGMENT, STORING},
    [DEPTH_WRITE] = {DEPTH, WRITING(ACCESS(DEPTH_STENCIL_ATTACHMENT_WRITE))},
    [COLOUR_WRITE] = {COLOUR, WRITING(ACCESS(COLOR_ATTACHMENT_WRITE))},
    [TRANSFER_WRITE] = {TRANSFER, WRITING(ACCESS(TRANSFER_WRITE))},
    [COMPUTE_READ] = {COMPUTE, LOADING},
    [GEOMETRY_READ] = {GEOMETRY, LOADING},
    [FRAGMENT_READ] = {FRAGMENT, LOADING},
    [COMPUTE_UNIFORM_READ] = {COMPUTE, READING(ACCESS(UNIFORM_READ))},
    [GEOMETRY_UNIFORM_READ] = {GEOMETRY, READING(ACCESS(UNIFORM_READ))},
    [FRAGMENT_UNIFORM_READ] = {FRAGMENT, READING(ACCESS(UNIFORM_READ))},
    [TRANSFER_READ] = {TRANSFER, READING(ACCESS(TRANSFER_READ))},
    [INDIRECT_READ] = {INDIRECT, READING(ACCESS(INDIRECT_COMMAND_READ))},
    [INDEX_READ] = {VERTEX_INPUT, READING(ACCESS(INDEX_READ))},
    [VERTEX_READ] = {VERTEX_INPUT, READING(ACCESS(VERTEX_ATTRIBUTE_READ))},
};

static const VkPipelineStageFlags2 STAGE_MASKS[FOLLOWED] = {
    [INDIRECT] = STAGE(DRAW_INDIRECT),
    [COMPUTE] = STAGE(COMPUTE_SHADER),
    [TRANSFER] = STAGE(TRANSFER) | STAGE(COPY) | STAGE(CLEAR) | STAGE(BLIT) | STAGE(RESOLVE),
    [VERTEX_INPUT] = STAGE(VERTEX_INPUT) | STAGE(INDEX_INPUT) | STAGE(VERTEX_ATTRIBUTE_INPUT),
    [GEOMETRY] = STAGE(VERTEX_SHADER) | STAGE(TESSELLATION_CONTROL_SHADER) | STAGE(TESSELLATION_EVALUATION_SHADER) |
                 STAGE(GEOMETRY_SHADER) | STAGE(PRE_RASTERIZATION_SHADERS) | VK_PIPELINE_STAGE_2_TASK_SHADER_BIT_EXT |
                 VK_PIPELINE_STAGE_2_MESH_SHADER_BIT_EXT,
    [FRAGMENT] = STAGE(FRAGMENT_SHADER),
    [DEPTH] = STAGE(EARLY_FRAGMENT_TESTS) | STAGE(LATE_FRAGMENT_TESTS),
    [COLOUR] = STAGE(COLOR_ATTACHMENT_OUTPUT),
};

enum {
    BEFORE_FRAGMENTS = BIT(INDIRECT) | BIT(VERTEX_INPUT) | BIT(GEOMETRY),
    FOR_FRAGMENTS = BIT(FRAGMENT) | BIT(DEPTH) | BIT(COLOUR),
};

/* `all` is the end of the pipe that stands for all stages on this side of a dependency. */
static unsigned stages_in(VkPipelineStageFlags2 mask, VkPipelineStageFlags2 all)
{
    if (mask & (all | STAGE(ALL_COMMANDS)))
        return BIT(STAGES) - 1;
    unsigned stages = mask & STAGE(ALL_GRAPHICS) ? BEFORE_FRAGMENTS | FOR_FRAGMENTS : 0;
    for (int stage = 0; stage < FOLLOWED; stage++) {
        stages |= mask & STAGE_MASKS[stage] ? BIT(stage) : 0;
        mask &= ~STAGE_MASKS[stage];
    }
    return stages | (mask & ~(STAGE(TOP_OF_PIPE) | STAGE(BOTTOM_OF_PIPE) | STAGE(HOST)) ? BIT(OTHER_STAGES) : 0);
}

/* The stages of a source mask, and those that come before them. Any other stage counts as one just before the
 * fragments'. */
static unsigned with_earlier(VkPipelineStageFlags2 mask)
{
    unsigned stages = stages_in(mask, STAGE(BOTTOM_OF_PIPE));
    if (stages & (BIT(FRAGMENT) | BIT(COLOUR)) || mask & STAGE(LATE_FRAGMENT_TESTS))
        stages |= BIT(FRAGMENT) | BIT(DEPTH);
    if (stages & FOR_FRAGMENTS)
        stages |= BIT(OTHER_STAGES);
    if (stages & (BIT(GEOMETRY) | BIT(OTHER_STAGES)))
        stages |= BEFORE_FRAGMENTS;
    return stages & (BIT(COMPUTE) | BIT(VERTEX_INPUT)) ? stages | BIT(INDIRECT) : stages;
}

/* The same for a destination mask. There, any other stage counts as one just after the arguments'. */
static unsigned with_later(VkPipelineStageFlags2 mask)
{
    unsigned stages = stages_in(mask, STAGE(TOP_OF_PIPE));
    if (stages & BIT(INDIRECT))
        stages |= BIT(COMPUTE) | BIT(OTHER_STAGES);
    if (stages & (BIT(VERTEX_INPUT) | BIT(OTHER_STAGES)))
        stages |= BIT(VERTEX_INPUT) | BIT(GEOMETRY);
    if (stages & (BIT(GEOMETRY) | BIT(FRAGMENT)) || mask & STAGE(EARLY_FRAGMENT_TESTS))
        stages |= FOR_FRAGMENTS;
    if (stages & BIT(GEOMETRY))
        stages |= BIT(OTHER_STAGES);
    return stages & BIT(DEPTH) ? stages | BIT(COLOUR) : stages;
}

Order *order_new(void) { return duplicate(&(Order){.time = 1}, sizeof(Order)); }

Scope scope_now(Device *device, VkPipelineStageFlags2 mask)
{
    const Order *order = device->own->order;
    unsigned stages = with_earlier(mask) | BIT(TOP);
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
    unsigned later = with_later(barrier->to);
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
            bool applies = kind < WRITES ? kind == write && from & BIT(stage_of(kind)) &&
                                               barrier->flushed & KINDS_OF_ACCESS[kind].masks
                                         : to & BIT(stage_of(kind)) && barrier->shown & KINDS_OF_ACCESS[kind].masks;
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
        uint64_t latest = 0, written = 0;
        for (Kind kind = 0; kind < KINDS; kind++) {
            latest = MAX(latest, history->latest[kind]);
            written = kind < WRITES ? latest : written;
        }
        if (written)
            guard_waited(device, history->memory, written);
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
