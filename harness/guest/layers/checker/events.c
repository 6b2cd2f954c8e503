/* Events. Whether a batch can run to its end is worked out ahead of playing it, from the gates of its commands. */
#include "queue.h"

typedef struct {
    bool set;    /* as of the last gate that was passed */
    bool seen;   /* the host found it set while the batch that set it was still pending */
    Scope scope; /* as of the last command that was played */
} Event;

typedef struct {
    VkEvent event;
    VkPipelineStageFlags2 stages;
} Setting;

typedef struct {
    const Barriers *barriers;
    uint32_t count;
    const VkEvent *events;
} Waiting;

static Event *event_of(Device *device, VkEvent handle)
{
    Event *event = table_get(VK_OBJECT_TYPE_EVENT, device, ID(handle));
    if (!event)
        table_set(VK_OBJECT_TYPE_EVENT, device, ID(handle), event = allocate(NULL, sizeof *event));
    return event;
}

FREE_ON_DESTROY(Event, EVENT)

bool event_pass(Device *device, const Gate *gate)
{
    Event *event = event_of(device, gate->event);
    if (gate->action == WAIT_FOR_EVENT)
        return event->set;
    event->set = gate->action == SET_EVENT;
    event->seen &= !event->set;
    return true;
}

static VkResult change(Device *device, VkEvent event, PFN_vkSetEvent call, bool set)
{
    if (!queue_enter(device))
        return call(device->handle, event);
    VkResult result = call(device->handle, event);
    if (result == VK_SUCCESS)
        event_of(device, event)->set = set;
    queue_leave(device);
    return result;
}

static VkResult SetEvent(VkDevice handle, VkEvent event)
{
    return change(device_of(handle), event, device_of(handle)->next.SetEvent, true);
}
HOOK(SetEvent)

static VkResult ResetEvent(VkDevice handle, VkEvent event)
{
    return change(device_of(handle), event, device_of(handle)->next.ResetEvent, false);
}
HOOK(ResetEvent)

static VkResult GetEventStatus(VkDevice handle, VkEvent asked)
{
    Device *device = device_of(handle);
    VkResult result = device->next.GetEventStatus(handle, asked);
    if (!queue_enter(device))
        return result;
    if (result == VK_EVENT_SET) {
        Event *event = event_of(device, asked);
        event->seen = !queue_is_idle(device);
        host_has_waited(device, event->scope.time);
    }
    queue_leave(device);
    return result;
}
HOOK(GetEventStatus)

static void play_setting(Device *device, const void *data)
{
    const Setting *setting = data;
    Event *event = event_of(device, setting->event);
    event->scope = scope_now(device, setting->stages);
    if (event->seen)
        host_has_waited(device, event->scope.time);
}

static void add_setting(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags2 stages)
{
    Commands *commands = commands_of(handle);
    PUSH(commands->gates, (Gate){event, SET_EVENT});
    commands_add(handle, play_setting, &(Setting){event, stages}, sizeof(Setting));
}

static void CmdSetEvent(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags stages)
{
    add_setting(handle, event, stages);
    device_of(handle)->next.CmdSetEvent(handle, event, stages);
}
HOOK(CmdSetEvent)

static void CmdSetEvent2(VkCommandBuffer handle, VkEvent event, const VkDependencyInfo *info)
{
    const Barriers *barriers = barriers_of2(handle, info);
    VkPipelineStageFlags2 stages = 0;
    for (size_t i = 0; i < barriers->count; i++)
        stages |= barriers->items[i].from;
    add_setting(handle, event, stages);
    EITHER(device_of(handle), CmdSetEvent2, KHR)(handle, event, info);
}
HOOK(CmdSetEvent2)
HOOK_AS(CmdSetEvent2KHR, CmdSetEvent2)

static void add_resetting(VkCommandBuffer handle, VkEvent event)
{
    Commands *commands = commands_of(handle);
    PUSH(commands->gates, (Gate){event, RESET_EVENT});
}

static void CmdResetEvent(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags stages)
{
    add_resetting(handle, event);
    device_of(handle)->next.CmdResetEvent(handle, event, stages);
}
HOOK(CmdResetEvent)

static void CmdResetEvent2(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags2 stages)
{
    add_resetting(handle, event);
    EITHER(device_of(handle), CmdResetEvent2, KHR)(handle, event, stages);
}
HOOK(CmdResetEvent2)
HOOK_AS(CmdResetEvent2KHR, CmdResetEvent2)

static void play_waiting(Device *device, const void *data)
{
    const Waiting *waiting = data;
    for (uint32_t i = 0; i < waiting->count; i++)
        for (size_t j = 0; j < waiting->barriers->count; j++)
            scope_depend(device, &event_of(device, waiting->events[i])->scope, &waiting->barriers->items[j]);
}

static void add_waiting(VkCommandBuffer handle, uint32_t count, const VkEvent *events, const Barriers *barriers)
{
    Commands *commands = commands_of(handle);
    for (uint32_t i = 0; i < count; i++)
        PUSH(commands->gates, (Gate){events[i], WAIT_FOR_EVENT});
    Waiting waiting = {barriers, count, commands_keep(commands, events, count * sizeof *events)};
    commands_add(handle, play_waiting, &waiting, sizeof waiting);
}

static void CmdWaitEvents(VkCommandBuffer handle, uint32_t count, const VkEvent *events, VkPipelineStageFlags from,
                          VkPipelineStageFlags to, uint32_t global_count, const VkMemoryBarrier *globals,
                          uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                          const VkImageMemoryBarrier *images)
{
    add_waiting(handle, count, events,
                barriers_of(handle, from, to, global_count, globals, buffer_count, buffers, image_count, images));
    device_of(handle)->next.CmdWaitEvents(handle, count, events, from, to, global_count, globals, buffer_count, buffers,
                                          image_count, images);
}
HOOK(CmdWaitEvents)

static void CmdWaitEvents2(VkCommandBuffer handle, uint32_t count, const VkEvent *events, const VkDependencyInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        add_waiting(handle, 1, &events[i], barriers_of2(handle, &infos[i]));
    EITHER(device_of(handle), CmdWaitEvents2, KHR)(handle, count, events, infos);
}
HOOK(CmdWaitEvents2)
HOOK_AS(CmdWaitEvents2KHR, CmdWaitEvents2)
