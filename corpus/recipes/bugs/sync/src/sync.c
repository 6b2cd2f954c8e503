// Faults in how a program orders its commands, and its own use of their memory.
#include <corpus/cases.h>

#include <unistd.h>

#define COMPUTE VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
#define TRANSFER VK_PIPELINE_STAGE_TRANSFER_BIT
#define READ VK_ACCESS_SHADER_READ_BIT
#define WRITE VK_ACCESS_SHADER_WRITE_BIT

enum { N = 256, SLOW = 20000 };

// Word i of x is i; y and z hold zeros.
typedef struct {
    Gpu gpu;
    Kernel step;
    Buffer x, y, z;
    VkCommandBuffer commands;
} Rig;

static Rig make_rig(void)
{
    Rig r = {open_gpu(NULL, NULL)};
    r.step = make_kernel(&r.gpu, "step", 2);
    r.x = make_words(&r.gpu, N, 0, 1), r.y = make_words(&r.gpu, N, 0, 0), r.z = make_words(&r.gpu, N, 0, 0);
    r.commands = begin(&r.gpu);
    return r;
}

static void step_at(const Rig *r, Buffer source, uint32_t from, Buffer target, uint32_t to, uint32_t delay)
{
    push(r->commands, r->step, (uint32_t[]){from, to, N, delay}, 16);
    dispatch(r->commands, r->step, SET(&r->gpu, r->step, whole(source), whole(target)), N / 64);
}

static void step(const Rig *r, Buffer source, Buffer target, uint32_t delay)
{
    step_at(r, source, 0, target, 0, delay);
}

static void barrier(const Rig *r, VkPipelineStageFlags from, VkAccessFlags flushed, VkPipelineStageFlags to,
                    VkAccessFlags shown)
{
    VkMemoryBarrier *all = INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = flushed, .dstAccessMask = shown);
    vkCmdPipelineBarrier(r->commands, from, to, 0, 1, all, 0, NULL, 0, NULL);
}

static bool read_after_write(bool bug)
{
    Rig r = make_rig();
    step(&r, r.x, r.y, SLOW);
    if (!bug)
        barrier(&r, COMPUTE, WRITE, COMPUTE, READ);
    step(&r, r.y, r.z, 0);
    finish(&r.gpu, r.commands);
    return WORDS_ARE(r.z.mapped, N, i + 2);
}

// The twin needs no access masks: a read leaves nothing to make visible.
static bool write_after_read(bool bug)
{
    Rig r = make_rig();
    step(&r, r.x, r.y, SLOW);
    if (!bug)
        barrier(&r, COMPUTE, 0, COMPUTE, 0);
    step(&r, r.z, r.x, 0);
    finish(&r.gpu, r.commands);
    return WORDS_ARE(r.y.mapped, N, N - i) && WORDS_ARE(r.x.mapped, N, 1);
}

// Two results go into one buffer that both dispatches bind whole. In the bug they overlap by a word.
static bool pool_overlap(bool bug)
{
    Rig r = make_rig();
    Buffer pool = make_words(&r.gpu, 2 * N, 0, 0);
    step_at(&r, r.x, 0, pool, bug, SLOW);
    step_at(&r, r.x, 0, pool, N, 0);
    finish(&r.gpu, r.commands);
    const uint32_t *words = pool.mapped;
    return WORDS_ARE(words + bug, N - bug, N - i) && WORDS_ARE(words + N, N, N - i);
}

// The barrier's size counts words, not bytes.
static bool short_barrier(bool bug)
{
    Rig r = make_rig();
    step(&r, r.x, r.y, SLOW);
    VkBufferMemoryBarrier *part = INFO(VkBufferMemoryBarrier, BUFFER_MEMORY_BARRIER, .srcAccessMask = WRITE,
                                       .dstAccessMask = READ, .buffer = r.y.handle, .size = bug ? N : 4 * N);
    vkCmdPipelineBarrier(r.commands, COMPUTE, COMPUTE, 0, 0, NULL, 1, part, 0, NULL);
    step(&r, r.y, r.z, 0);
    finish(&r.gpu, r.commands);
    return WORDS_ARE(r.z.mapped, N, i + 2);
}

// The barrier is for another dispatch, but a copy follows.
static bool wrong_stage(bool bug)
{
    Rig r = make_rig();
    step(&r, r.x, r.y, SLOW);
    barrier(&r, COMPUTE, WRITE, bug ? COMPUTE : TRANSFER, bug ? READ : VK_ACCESS_TRANSFER_READ_BIT);
    vkCmdCopyBuffer(r.commands, r.y.handle, r.z.handle, 1, &(VkBufferCopy){0, 0, 4 * N});
    finish(&r.gpu, r.commands);
    return WORDS_ARE(r.z.mapped, N, N - i);
}

// The twin's two dispatches have no barrier between them, and their atomic operations need none.
static bool cleared_counters(bool bug)
{
    Rig r = make_rig();
    Kernel count = make_kernel(&r.gpu, "count", 1);
    vkCmdFillBuffer(r.commands, r.x.handle, 0, VK_WHOLE_SIZE, 0);
    if (!bug)
        barrier(&r, TRANSFER, VK_ACCESS_TRANSFER_WRITE_BIT, COMPUTE, READ | WRITE);
    dispatch(r.commands, count, SET(&r.gpu, count, whole(r.x)), 1);
    dispatch(r.commands, count, SET(&r.gpu, count, whole(r.x)), 1);
    finish(&r.gpu, r.commands);
    return WORDS_ARE(r.x.mapped, 4, 32);
}

// A dispatch writes the size of the next, and the barrier shows that only to shaders.
static bool indirect_size(bool bug)
{
    Rig r = make_rig();
    Kernel count = make_kernel(&r.gpu, "count", 1);
    Buffer size = make_buffer(&r.gpu, 4 * N, COHERENT, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    memset(size.mapped, 0, 4 * N);
    step(&r, r.z, size, SLOW);
    barrier(&r, COMPUTE, WRITE, bug ? COMPUTE : VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
            bug ? READ : VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
    dispatch(r.commands, count, SET(&r.gpu, count, whole(r.y)), 0);
    vkCmdDispatchIndirect(r.commands, size.handle, 0);
    finish(&r.gpu, r.commands);
    return WORDS_ARE(r.y.mapped, 4, 16);
}

// Submissions start in order, but that is no barrier.
static bool two_submissions(bool bug)
{
    Rig r = make_rig();
    step(&r, r.x, r.y, SLOW);
    VkFence first = submit(&r.gpu, r.commands);
    if (!bug)
        wait_for(&r.gpu, first);
    r.commands = begin(&r.gpu);
    step(&r, r.y, r.z, 0);
    finish(&r.gpu, r.commands);
    return WORDS_ARE(r.z.mapped, N, i + 2);
}

// The bug watches the result itself, in place of the fence.
static bool early_read(bool bug)
{
    Rig r = make_rig();
    step(&r, r.x, r.y, SLOW);
    full_barrier(r.commands);
    VkFence fence = submit(&r.gpu, r.commands);
    for (int word = 0, naps = 0; bug && word < N && naps < 20000;)
        if (((volatile uint32_t *)r.y.mapped)[word])
            word++;
        else
            naps += !usleep(1000);
    if (!bug)
        wait_for(&r.gpu, fence);
    bool right = WORDS_ARE(r.y.mapped, N, N - i);
    wait_for(&r.gpu, fence);
    return right;
}

static const VkMappedMemoryRange *all_of(Buffer buffer, VkMappedMemoryRange *range)
{
    *range = *INFO(VkMappedMemoryRange, MAPPED_MEMORY_RANGE, .memory = buffer.memory, .size = VK_WHOLE_SIZE);
    return range;
}

// This and the next ask for memory that the host can see, and take it to be coherent.
static bool no_flush(bool bug)
{
    Rig r = make_rig();
    Buffer input = make_buffer(&r.gpu, 4 * N, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, 0);
    memcpy(input.mapped, r.x.mapped, 4 * N);
    if (!bug)
        MUST(vkFlushMappedMemoryRanges(r.gpu.device, 1, all_of(input, &(VkMappedMemoryRange){0})));
    step(&r, input, r.y, 0);
    finish(&r.gpu, r.commands);
    return WORDS_ARE(r.y.mapped, N, N - i);
}

static bool no_invalidate(bool bug)
{
    Rig r = make_rig();
    Buffer output = make_buffer(&r.gpu, 4 * N, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, 0);
    step(&r, r.x, output, 0);
    finish(&r.gpu, r.commands);
    if (!bug)
        MUST(vkInvalidateMappedMemoryRanges(r.gpu.device, 1, all_of(output, &(VkMappedMemoryRange){0})));
    return WORDS_ARE(output.mapped, N, N - i);
}

MAIN({"read-after-write", read_after_write}, {"write-after-read", write_after_read}, {"pool-overlap", pool_overlap},
     {"short-barrier", short_barrier}, {"wrong-stage", wrong_stage}, {"cleared-counters", cleared_counters},
     {"indirect-size", indirect_size}, {"two-submissions", two_submissions}, {"early-read", early_read},
     {"no-flush", no_flush}, {"no-invalidate", no_invalidate})
