/* Where the arguments of draws are copied: at the end of their render pass, which may lie in another command buffer. */
#include "witness.h"

static void read_here(VkCommandBuffer handle) { work_read(device_of(handle), commands_of(handle), handle); }

static void CmdEndRenderPass(VkCommandBuffer handle)
{
    device_of(handle)->next.CmdEndRenderPass(handle);
    read_here(handle);
}
HOOK(CmdEndRenderPass)

#define PASSES(suffix) \
    static void CmdEndRenderPass2##suffix(VkCommandBuffer handle, const VkSubpassEndInfo *info) \
    { \
        device_of(handle)->next.CmdEndRenderPass2##suffix(handle, info); \
        read_here(handle); \
    } \
    HOOK(CmdEndRenderPass2##suffix) \
    static void CmdBeginRendering##suffix(VkCommandBuffer handle, const VkRenderingInfo *info) \
    { \
        commands_of(handle)->pass = info->flags & VK_RENDERING_SUSPENDING_BIT ? SUSPENDED : ENDED; \
        device_of(handle)->next.CmdBeginRendering##suffix(handle, info); \
    } \
    HOOK(CmdBeginRendering##suffix) \
    static void CmdEndRendering##suffix(VkCommandBuffer handle) \
    { \
        device_of(handle)->next.CmdEndRendering##suffix(handle); \
        if (commands_of(handle)->pass == ENDED) \
            read_here(handle); \
    } \
    HOOK(CmdEndRendering##suffix)
PASSES()
PASSES(KHR)

/* The predicate is copied before the secondaries run, unless that place may lie inside a render pass. */
static void CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    Commands *commands = commands_of(handle);
    bool inside = commands->continues, renders = false;
    for (uint32_t i = 0; i < count; i++) {
        const Commands *secondary = commands_of(secondaries[i]);
        EACH(work, secondary->work)
            work_add(commands, *work);
        EACH(work, secondary->unread)
            work_add(commands, *work);
        commands->last = secondary->last ?: commands->last;
        commands->pass = secondary->pass ?: commands->pass;
        inside |= secondary->continues;
        renders |= secondary->pass != NO_PASS;
    }
    inside |= commands->pass == SUSPENDED;
    if (!inside && !renders)
        read_here(handle);
    device_of(handle)->next.CmdExecuteCommands(handle, count, secondaries);
    if (!inside)
        read_here(handle);
}
HOOK(CmdExecuteCommands)

/* A primary command buffer that ends in a suspended pass leaves its copies to a sequel. */
static VkResult EndCommandBuffer(VkCommandBuffer handle)
{
    Device *device = device_of(handle);
    Commands *commands = commands_of(handle);
    if (!commands->secondary && commands->unread.length)
        sequel_record(device, commands);
    return device->next.EndCommandBuffer(handle);
}
HOOK(EndCommandBuffer)
