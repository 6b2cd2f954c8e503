/* What orders the work of a queue: its batches, their semaphores and fences, events and barriers. */
#pragma once

#include "checker.h"

/* The stages whose accesses are followed, then all the others as one, then the top of the pipe. GEOMETRY is all the
 * shaders before rasterization, and DEPTH the early and the late tests. */
enum {
    INDIRECT,
    COMPUTE,
    TRANSFER,
    VERTEX_INPUT,
    GEOMETRY,
    FRAGMENT,
    DEPTH,
    COLOUR,
    FOLLOWED,
    OTHER_STAGES = FOLLOWED,
    TOP,
    STAGES
};

/* What the first half of a dependency waits for. Time counts the commands that were played; a limit in time takes in
 * the commands before it. */
typedef struct {
    uint64_t time;
    uint64_t reach[FOLLOWED];
} Scope;

typedef struct {
    VkPipelineStageFlags2 from, to;
    VkAccessFlags2 flushed, shown;
    bool global; /* else the access masks concern only `span` */
    Span span;
} Barrier;

/* The first four members, from any structure that has them. */
#define MASKS(each) (each)->srcStageMask, (each)->dstStageMask, (each)->srcAccessMask, (each)->dstAccessMask

typedef struct {
    size_t count;
    Barrier items[];
} Barriers;

typedef struct {
    VkSemaphore semaphore;
    uint64_t value;
    VkPipelineStageFlags2 stages;
} Signal;

/* All but the functions that record need the device's lock. */

/* queue.c */
/* These take and release the lock, and both judge the batches that can run. On a device that is not checked, the first
 * does nothing and returns false. */
bool queue_enter(Device *device);
void queue_leave(Device *device);
bool queue_is_idle(const Device *device);

/* signals.c */
bool semaphore_is_reached(Device *device, const Signal *wait);
void semaphore_wait(Device *device, const Signal *wait);
void semaphore_signal(Device *device, const Signal *signal);
void fence_signal(Device *device, VkFence fence);

/* events.c */
bool event_pass(Device *device, const Gate *gate); /* false if the device has to wait there */

/* barriers.c: what these return lives as long as the recording. */
const Barriers *barriers_of(VkCommandBuffer handle, VkPipelineStageFlags from, VkPipelineStageFlags to,
                            uint32_t global_count, const VkMemoryBarrier *globals, uint32_t buffer_count,
                            const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                            const VkImageMemoryBarrier *images);
const Barriers *barriers_of2(VkCommandBuffer handle, const VkDependencyInfo *info);
void add_barrier(VkCommandBuffer handle, Barrier barrier);

/* scopes.c */
Scope scope_now(Device *device, VkPipelineStageFlags2 stages);
void scope_depend(Device *device, const Scope *scope, const Barrier *barrier);
void host_has_waited(Device *device, uint64_t time);
uint64_t time_waited(const Device *device);
static inline void host_has_waited_for_all(Device *device) { host_has_waited(device, scope_now(device, 0).time); }
