// The host's own use of mapped memory.
#include "rig.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK = 16 << 20, FAR = 5 << 20 };

static VkDescriptorBufferInfo part(Buffer buffer, VkDeviceSize offset)
{
    return (VkDescriptorBufferInfo){buffer.handle, offset, 256};
}

static Buffer make_incoherent(const Rig *r, VkDeviceSize size)
{
    return make_buffer(&r->gpu, size, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, 0);
}

static void apply(PFN_vkFlushMappedMemoryRanges call, const Rig *r, Buffer buffer, size_t offset, size_t size)
{
    MUST(call(r->gpu.device, 1,
              INFO(VkMappedMemoryRange, MAPPED_MEMORY_RANGE, .memory = buffer.memory, .offset = offset, .size = size)));
}

// Input and output share a page, and the host looks at the input first.
static bool shared_page(bool bug)
{
    Rig r = make_rig();
    Buffer both = make_words(&r.gpu, 128, 0, 1);
    VkFence fence = submit(&r.gpu, begun_with(&r, SET(&r.gpu, r.add, part(both, 0), part(both, 256))));
    bool right = WORDS_ARE(both.mapped, 64, i);
    if (!bug)
        wait_for(&r.gpu, fence);
    return right && WORDS_ARE(both.mapped + 256, 64, i + 1);
}

static bool early_write(bool bug)
{
    Rig r = make_rig();
    VkFence fence = submit(&r.gpu, begun_with(&r, r.first));
    if (!bug)
        wait_for(&r.gpu, fence);
    *(uint32_t *)r.y.mapped = 1;
    wait_for(&r.gpu, fence);
    return WORDS_ARE(r.y.mapped, 64, i + 1);
}

static bool older_fence(bool bug)
{
    Rig r = make_rig();
    VkCommandBuffer first = begun_with(&r, r.first);
    full_barrier(first);
    VkFence older = submit(&r.gpu, first), newer = submit(&r.gpu, begun_with(&r, r.second));
    wait_for(&r.gpu, bug ? older : newer);
    return WORDS_ARE(r.y.mapped, 64, i + 1) && WORDS_ARE(r.z.mapped, 64, i + 2);
}

// Data comes and goes through system calls, which fail on a page that is closed. The dispatch works in place.
static bool system_calls(bool bug)
{
    Rig r = make_rig();
    Buffer block = make_incoherent(&r, BLOCK);
    VkDescriptorSet set = SET(&r.gpu, r.add, part(block, FAR), part(block, FAR));
    int ends[2];
    bool right = !pipe(ends) && write(ends[1], r.x.mapped, 256) == 256;
    for (int turn = 0; turn < 3; turn++) {
        right &= read(ends[0], block.mapped + FAR, 256) == 256;
        ((uint32_t *)(block.mapped + FAR))[63] = 63 + turn + 100 * (turn == 1);
        apply(vkFlushMappedMemoryRanges, &r, block, bug && turn == 1 ? 0 : FAR, 256);
        finish(&r.gpu, begun_with(&r, set));
        apply(vkInvalidateMappedMemoryRanges, &r, block, FAR, 256);
        right &= write(ends[1], block.mapped + FAR, 256) == 256;
    }
    return right && WORDS_ARE(block.mapped + FAR, 64, i + 3);
}

// A write that the check does not follow lies beside one of the host's, and a copy then reads both.
static bool unfollowed_write(bool bug)
{
    Rig r = make_rig();
    Buffer block = make_incoherent(&r, BLOCK);
    VkQueryPool pool;
    VkQueryPoolCreateInfo *info =
        INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1);
    MUST(vkCreateQueryPool(r.gpu.device, info, NULL, &pool));
    VkCommandBuffer commands = begun_with(&r, r.first);
    vkCmdResetQueryPool(commands, pool, 0, 1);
    vkCmdWriteTimestamp(commands, COMPUTE, pool, 0);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 1, block.handle, 256, 8,
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    finish(&r.gpu, commands);
    memcpy(block.mapped, r.x.mapped, 256);
    if (!bug)
        apply(vkFlushMappedMemoryRanges, &r, block, 0, 256);
    vkUnmapMemory(r.gpu.device, block.memory);
    Buffer copy = make_words(&r.gpu, 128, 0, 0);
    commands = begin(&r.gpu);
    vkCmdCopyBuffer(commands, block.handle, copy.handle, 1, &(VkBufferCopy){0, 0, 512});
    finish(&r.gpu, commands);
    return WORDS_ARE(copy.mapped, 64, i);
}

static bool short_invalidate(bool bug)
{
    Rig r = make_rig();
    Buffer input = make_words(&r.gpu, 128, 0, 1), output = make_incoherent(&r, 512);
    VkCommandBuffer commands = begin(&r.gpu);
    dispatch(commands, r.add, SET(&r.gpu, r.add, whole(input), whole(output)), 2);
    finish(&r.gpu, commands);
    apply(vkInvalidateMappedMemoryRanges, &r, output, 0, bug ? 256 : 512);
    return WORDS_ARE(output.mapped, 128, i + 1);
}

static bool early_invalidate(bool bug)
{
    Rig r = make_rig();
    Buffer output = make_incoherent(&r, 256);
    VkFence fence = submit(&r.gpu, begun_with(&r, SET(&r.gpu, r.add, whole(r.x), whole(output))));
    for (int turn = 0; turn < 2; turn++)
        if (turn == bug)
            wait_for(&r.gpu, fence);
        else
            apply(vkInvalidateMappedMemoryRanges, &r, output, 0, VK_WHOLE_SIZE);
    return WORDS_ARE(output.mapped, 64, i + 1);
}

// The host reads back what it wrote over a result that it never wanted.
static bool own_words(bool bug)
{
    Rig r = make_rig();
    Buffer output = make_incoherent(&r, 256);
    finish(&r.gpu, begun_with(&r, SET(&r.gpu, r.add, whole(r.x), whole(output))));
    if (!bug)
        memcpy(output.mapped, r.x.mapped, 256);
    return WORDS_ARE(output.mapped, 64, i + bug);
}

// Memory that is freed and allocated again holds nothing of its first use, for the check or for the program.
static bool second_use(bool bug)
{
    Rig r = make_rig();
    Buffer block = make_incoherent(&r, BLOCK);
    finish(&r.gpu, begun_with(&r, SET(&r.gpu, r.add, whole(r.x), part(block, FAR))));
    memset(block.mapped, 1, 256);
    vkDestroyBuffer(r.gpu.device, block.handle, NULL);
    vkFreeMemory(r.gpu.device, block.memory, NULL);
    block = make_incoherent(&r, BLOCK);
    bool fresh = WORDS_ARE(block.mapped, 64, 0x7fe57fe5) && WORDS_ARE(block.mapped + FAR, 64, 0x7fe57fe5);
    memcpy(block.mapped + FAR, r.x.mapped, 256);
    if (!bug)
        apply(vkFlushMappedMemoryRanges, &r, block, 0, VK_WHOLE_SIZE);
    finish(&r.gpu, begun_with(&r, SET(&r.gpu, r.add, part(block, FAR), whole(r.y))));
    return fresh && WORDS_ARE(r.y.mapped, 64, i + 1);
}

static sigjmp_buf recovered;
static struct sigaction older;
static int calls;

static void recover(int number) { siglongjmp(recovered, number); }

static void count_and_pass(int number, siginfo_t *info, void *context)
{
    calls++;
    if (older.sa_flags & SA_SIGINFO)
        older.sa_sigaction(number, info, context);
    else
        older.sa_handler(number);
}

// One handler is set before the layer's and one after. Each hears the program's own fault once, and no other.
static bool own_handlers(bool bug)
{
    Rig r = make_rig();
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction original;
    calls = 0;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover}, &original);
    finish(&r.gpu, begun_with(&r, r.first));
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = count_and_pass, .sa_flags = SA_SIGINFO}, &older);
    VkFence fence = submit(&r.gpu, begun_with(&r, r.second));
    if (!bug)
        wait_for(&r.gpu, fence);
    bool right = WORDS_ARE(r.z.mapped, 64, i + 2) && calls == 0;
    if (!sigsetjmp(recovered, 1))
        *forbidden = 1;
    sigaction(SIGSEGV, &original, NULL);
    return right && calls == 1;
}

// With no handler of the program's, its own fault still ends it.
static bool real_fault(bool bug)
{
    Rig r = make_rig();
    VkFence fence = submit(&r.gpu, begun_with(&r, r.first));
    if (!bug)
        wait_for(&r.gpu, fence);
    bool right = WORDS_ARE(r.y.mapped, 64, i + 1);
    int status;
    if (!fork()) {
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
        _exit(0);
    }
    return right && wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

MAIN({"shared-page", shared_page}, {"early-write", early_write}, {"older-fence", older_fence},
     {"system-calls", system_calls}, {"unfollowed-write", unfollowed_write}, {"short-invalidate", short_invalidate},
     {"early-invalidate", early_invalidate}, {"own-words", own_words}, {"own-handlers", own_handlers},
     {"real-fault", real_fault}, {"second-use", second_use})
