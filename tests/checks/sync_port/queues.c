// Semaphores, events and threads.
#include "rig.h"

#include <pthread.h>

static VkSemaphore make_semaphore(const Rig *r, VkSemaphoreType kind)
{
    VkSemaphore semaphore;
    void *type = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = kind);
    MUST(vkCreateSemaphore(r->gpu.device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, .pNext = type), NULL,
                           &semaphore));
    return semaphore;
}

static VkEvent make_event(const Rig *r)
{
    VkEvent event;
    MUST(vkCreateEvent(r->gpu.device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO), NULL, &event));
    return event;
}

static void submit_between(const Rig *r, VkCommandBuffer commands, VkSemaphore timeline, uint64_t from, uint64_t to)
{
    MUST(vkEndCommandBuffer(commands));
    VkSemaphoreSubmitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, timeline, from, COMPUTE}, signal = wait;
    signal.value = to;
    void *buffer = INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = commands);
    VkSubmitInfo2 info = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 1, &wait, 1, buffer, 1, &signal};
    MUST(vkQueueSubmit2(r->gpu.queue, 1, &info, VK_NULL_HANDLE));
}

static void wait_until(const Rig *r, VkSemaphore timeline, uint64_t value)
{
    VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &value};
    MUST(vkWaitSemaphores(r->gpu.device, &info, UINT64_MAX));
}

typedef struct {
    const Rig *rig;
    VkSemaphore timeline;
} Late;

static void *signal_one(void *data)
{
    const Late *late = data;
    MUST(vkSignalSemaphore(late->rig->gpu.device,
                           INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, .semaphore = late->timeline, .value = 1)));
    return NULL;
}

// Both batches are submitted before another thread lets them run.
static bool late_signal(bool bug)
{
    Rig r = make_rig();
    Late late = {&r, make_semaphore(&r, VK_SEMAPHORE_TYPE_TIMELINE)};
    submit_between(&r, begun_with(&r, r.first), late.timeline, 1, 2);
    submit_between(&r, begun_with(&r, r.second), late.timeline, bug ? 1 : 2, 3);
    pthread_t thread;
    pthread_create(&thread, NULL, signal_one, &late);
    wait_until(&r, late.timeline, 3);
    pthread_join(thread, NULL);
    return WORDS_ARE(r.z.mapped, 64, i + 2);
}

static bool early_value(bool bug)
{
    Rig r = make_rig();
    VkSemaphore timeline = make_semaphore(&r, VK_SEMAPHORE_TYPE_TIMELINE);
    submit_between(&r, begun_with(&r, r.first), timeline, 0, 1);
    submit_between(&r, begun_with(&r, r.second), timeline, 1, 2);
    wait_until(&r, timeline, bug ? 1 : 2);
    return WORDS_ARE(r.y.mapped, 64, i + 1) && WORDS_ARE(r.z.mapped, 64, i + 2);
}

static bool wait_stage(bool bug)
{
    Rig r = make_rig();
    VkSemaphore semaphore = make_semaphore(&r, VK_SEMAPHORE_TYPE_BINARY);
    VkCommandBuffer commands[] = {begun_with(&r, r.first), begun_with(&r, r.second)};
    VkPipelineStageFlags stage = bug ? TRANSFER : COMPUTE;
    VkSubmitInfo infos[] = {{VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 0, NULL, NULL, 1, &commands[0], 1, &semaphore},
                            {VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 1, &semaphore, &stage, 1, &commands[1], 0, NULL}};
    MUST(vkEndCommandBuffer(commands[0]));
    MUST(vkEndCommandBuffer(commands[1]));
    MUST(vkQueueSubmit(r.gpu.queue, 2, infos, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(r.gpu.queue));
    return WORDS_ARE(r.z.mapped, 64, i + 2);
}

// The device stops halfway, until the host has read the first result and sets an event.
static bool late_event(bool bug)
{
    Rig r = make_rig();
    VkEvent halfway = make_event(&r), go_on = make_event(&r);
    VkCommandBuffer commands = begun_with(&r, r.first);
    if (!bug)
        full_barrier(commands);
    else
        dispatch(commands, r.add, r.second, 1);
    vkCmdSetEvent(commands, halfway, COMPUTE);
    vkCmdWaitEvents(commands, 1, &go_on, VK_PIPELINE_STAGE_HOST_BIT, COMPUTE, 0, NULL, 0, NULL, 0, NULL);
    full_barrier(commands);
    dispatch(commands, r.add, r.second, 1);
    VkFence fence = submit(&r.gpu, commands);
    while (vkGetEventStatus(r.gpu.device, halfway) != VK_EVENT_SET)
        ;
    MUST(vkSetEvent(r.gpu.device, go_on));
    bool right = WORDS_ARE(r.y.mapped, 64, i + 1);
    while (vkGetFenceStatus(r.gpu.device, fence) != VK_SUCCESS)
        ;
    return right && WORDS_ARE(r.z.mapped, 64, i + 2);
}

static bool early_event(bool bug)
{
    Rig r = make_rig();
    VkEvent event = make_event(&r);
    VkCommandBuffer commands = begin(&r.gpu);
    for (int turn = 0; turn < 2; turn++)
        if (turn == bug)
            dispatch(commands, r.add, r.first, 1);
        else
            vkCmdSetEvent(commands, event, COMPUTE);
    void *all = INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = WRITE, .dstAccessMask = READ);
    vkCmdWaitEvents(commands, 1, &event, COMPUTE, COMPUTE, 1, all, 0, NULL, 0, NULL);
    dispatch(commands, r.add, r.second, 1);
    return ends_right(&r, commands);
}

// One command buffer stands twice in a batch.
static bool repeated(bool bug)
{
    Rig r = make_rig();
    VkCommandBuffer commands;
    MUST(vkAllocateCommandBuffers(r.gpu.device,
                                  INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = r.gpu.command_pool, .commandBufferCount = 1),
                                  &commands));
    MUST(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                             .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)));
    dispatch(commands, r.add, r.first, 1);
    if (!bug)
        full_barrier(commands);
    MUST(vkEndCommandBuffer(commands));
    VkCommandBuffer twice[] = {commands, commands};
    MUST(vkQueueSubmit(r.gpu.queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 2, .pCommandBuffers = twice),
                       VK_NULL_HANDLE));
    MUST(vkDeviceWaitIdle(r.gpu.device));
    VkCommandBuffer freed[] = {begun_with(&r, r.second), VK_NULL_HANDLE};
    vkFreeCommandBuffers(r.gpu.device, r.gpu.command_pool, 2, freed);
    vkDestroyCommandPool(r.gpu.device, r.gpu.command_pool, NULL);
    return WORDS_ARE(r.y.mapped, 64, i + 1);
}

typedef struct {
    Rig rig;
    VkCommandBuffer commands;
    VkFence fence;
    Buffer words;
    bool hasty, right;
} Worker;

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

static void *work(void *data)
{
    Worker *w = data;
    VkDevice device = w->rig.gpu.device;
    VkMappedMemoryRange *all = INFO(VkMappedMemoryRange, MAPPED_MEMORY_RANGE, .memory = w->words.memory, .size = 256);
    for (uint32_t turn = 0; turn < 50 && w->right; turn++) {
        for (uint32_t i = 0; i < 64; i++)
            ((uint32_t *)w->words.mapped)[i] = turn * i;
        MUST(vkFlushMappedMemoryRanges(device, !(w->hasty && turn == 30), all));
        pthread_mutex_lock(&queue_lock);
        MUST(vkQueueSubmit(w->rig.gpu.queue, 1,
                           INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &w->commands),
                           w->fence));
        pthread_mutex_unlock(&queue_lock);
        wait_for(&w->rig.gpu, w->fence);
        MUST(vkResetFences(device, 1, &w->fence));
        MUST(vkInvalidateMappedMemoryRanges(device, 1, all));
        w->right = WORDS_ARE(w->words.mapped, 64, turn * i + 1);
    }
    return NULL;
}

// Four threads share a queue. Each writes its own memory while the others submit.
static bool threads(bool bug)
{
    Rig r = make_rig();
    Worker workers[4];
    pthread_t handles[4];
    bool right = true;
    for (Worker *w = workers; w < workers + 4; w++) {
        *w = (Worker){r, .words = make_buffer(&r.gpu, 1 << 20, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, 0), .right = true};
        w->commands = begun_with(&r, SET(&r.gpu, r.add, whole(w->words), whole(w->words)));
        MUST(vkEndCommandBuffer(w->commands));
        MUST(vkCreateFence(r.gpu.device, INFO(VkFenceCreateInfo, FENCE_CREATE_INFO), NULL, &w->fence));
    }
    for (int i = 0; i < 4; i++)
        pthread_create(&handles[i], NULL, work, &workers[i]);
    for (int i = 0; i < 4; i++)
        right &= !pthread_join(handles[i], NULL) && workers[i].right;
    workers[0].hasty = bug;
    work(&workers[0]);
    return right && workers[0].right;
}

MAIN({"late-signal", late_signal}, {"early-value", early_value}, {"wait-stage", wait_stage}, {"late-event", late_event},
     {"early-event", early_event}, {"repeated", repeated}, {"threads", threads})
