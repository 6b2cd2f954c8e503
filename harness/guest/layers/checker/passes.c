/* Render pass objects and framebuffers.
 *
 * A pass's dependencies are summed up in three barriers: those from outside, those within, and those that lead out. The
 * second stands at the start, between all subpasses and at the end, which orders no less than its parts do. */
#include "attachments.h"
#include "queue.h"

typedef struct {
    uint32_t count, colours[MOST_COLOURS];
} Subpass;

typedef struct {
    Attachment attachment; /* without its view */
    bool drawn;            /* some subpass has it as a colour, a depth or a resolve attachment */
} Described;

/* One allocation holds it and its two lists. */
typedef struct Pass {
    Barrier before, within, after;
    bool multiview;
    uint32_t view_mask; /* the views that all subpasses have */
    uint32_t attachment_count;
    Described *attachments;
    Subpass *subpasses;
} Pass;

typedef struct {
    uint32_t layers;
    VkImageView views[];
} Framebuffer;

static Pass *pass_new(uint32_t attachments, uint32_t subpasses)
{
    Pass *pass = allocate(NULL, sizeof *pass + attachments * sizeof(Described) + subpasses * sizeof(Subpass));
    pass->attachment_count = attachments;
    pass->attachments = (Described *)(pass + 1);
    pass->subpasses = (Subpass *)(pass->attachments + attachments);
    pass->view_mask = ~0u;
    return pass;
}

static void use(Pass *pass, uint32_t attachment, bool depth)
{
    if (attachment < pass->attachment_count) {
        pass->attachments[attachment].drawn = true;
        pass->attachments[attachment].attachment.depth = depth;
    }
}

/* For both versions of the structures. */
#define READ_PASS(info) \
    ({ \
        Pass *made = pass_new(info->attachmentCount, info->subpassCount); \
        for (uint32_t i = 0; i < info->attachmentCount; i++) \
            made->attachments[i].attachment = \
                (Attachment){.load = info->pAttachments[i].loadOp, .store = info->pAttachments[i].storeOp}; \
        for (uint32_t i = 0; i < info->subpassCount; i++) { \
            __auto_type each = &info->pSubpasses[i]; \
            made->subpasses[i].count = MIN(each->colorAttachmentCount, MOST_COLOURS); \
            for (uint32_t j = 0; j < made->subpasses[i].count; j++) { \
                use(made, made->subpasses[i].colours[j] = each->pColorAttachments[j].attachment, false); \
                if (each->pResolveAttachments) \
                    use(made, each->pResolveAttachments[j].attachment, false); \
            } \
            if (each->pDepthStencilAttachment) \
                use(made, each->pDepthStencilAttachment->attachment, true); \
        } \
        made; \
    })

static void add_dependency(Pass *pass, uint32_t from, uint32_t to, Barrier more)
{
    Barrier *sum = from == VK_SUBPASS_EXTERNAL ? &pass->before
                   : to == VK_SUBPASS_EXTERNAL ? &pass->after
                                               : &pass->within;
    *sum = (Barrier){sum->from | more.from, sum->to | more.to, sum->flushed | more.flushed, sum->shown | more.shown,
                     .global = true};
}

static void add_views(Pass *pass, uint32_t mask)
{
    pass->multiview |= mask != 0;
    pass->view_mask &= mask;
}

static VkResult keep_pass(Device *device, VkResult result, const VkRenderPass *handle, Pass *pass)
{
    free(result == VK_SUCCESS ? table_set(VK_OBJECT_TYPE_RENDER_PASS, device, ID(*handle), pass) : pass);
    return result;
}

static VkResult CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
                                 const VkAllocationCallbacks *memory, VkRenderPass *out)
{
    Device *device = device_of(handle);
    Pass *pass = READ_PASS(info);
    for (uint32_t i = 0; i < info->dependencyCount; i++) {
        const VkSubpassDependency *each = &info->pDependencies[i];
        add_dependency(pass, each->srcSubpass, each->dstSubpass, (Barrier){MASKS(each), .global = true});
    }
    const VkRenderPassMultiviewCreateInfo *views =
        find_next(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    for (uint32_t i = 0; views && i < views->subpassCount; i++)
        add_views(pass, views->pViewMasks[i]);
    return keep_pass(device, device->next.CreateRenderPass(handle, info, memory, out), out, pass);
}
HOOK(CreateRenderPass)

static VkResult CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                                  const VkAllocationCallbacks *memory, VkRenderPass *out)
{
    Device *device = device_of(handle);
    Pass *pass = READ_PASS(info);
    for (uint32_t i = 0; i < info->dependencyCount; i++) {
        const VkSubpassDependency2 *each = &info->pDependencies[i];
        const VkMemoryBarrier2 *newer = find_next(each->pNext, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
        add_dependency(pass, each->srcSubpass, each->dstSubpass,
                       newer ? (Barrier){MASKS(newer), .global = true} : (Barrier){MASKS(each), .global = true});
    }
    for (uint32_t i = 0; i < info->subpassCount; i++)
        add_views(pass, info->pSubpasses[i].viewMask);
    return keep_pass(device, EITHER(device, CreateRenderPass2, KHR)(handle, info, memory, out), out, pass);
}
HOOK(CreateRenderPass2)
HOOK_AS(CreateRenderPass2KHR, CreateRenderPass2)

FREE_ON_DESTROY(RenderPass, RENDER_PASS)

uint32_t colours_in(Device *device, VkRenderPass handle, uint32_t subpass)
{
    const Pass *pass = table_get(VK_OBJECT_TYPE_RENDER_PASS, device, ID(handle));
    uint32_t count = 0;
    for (uint32_t i = 0; i < pass->subpasses[subpass].count; i++)
        count += pass->subpasses[subpass].colours[i] != VK_ATTACHMENT_UNUSED;
    return count;
}

static VkResult CreateFramebuffer(VkDevice handle, const VkFramebufferCreateInfo *info,
                                  const VkAllocationCallbacks *memory, VkFramebuffer *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateFramebuffer(handle, info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    Framebuffer *framebuffer = allocate(NULL, sizeof *framebuffer + info->attachmentCount * sizeof(VkImageView));
    framebuffer->layers = info->layers;
    for (uint32_t i = 0; !(info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) && i < info->attachmentCount; i++)
        framebuffer->views[i] = info->pAttachments[i];
    free(table_set(VK_OBJECT_TYPE_FRAMEBUFFER, device, ID(*out), framebuffer));
    return result;
}
HOOK(CreateFramebuffer)

FREE_ON_DESTROY(Framebuffer, FRAMEBUFFER)

static Attachment attachment_at(const Commands *commands, uint32_t index)
{
    if (index >= commands->pass->attachment_count)
        return (Attachment){0};
    Attachment attachment = commands->pass->attachments[index].attachment;
    attachment.view = commands->views[index];
    return attachment;
}

static void depend(VkCommandBuffer handle, Barrier barrier)
{
    if (device_of(handle)->own->sync)
        add_barrier(handle, barrier);
}

/* Gives the number of its colour attachments. */
static uint32_t begin_subpass(VkCommandBuffer handle, uint32_t number, Attachment colours[MOST_COLOURS])
{
    Commands *commands = commands_of(handle);
    const Subpass *subpass = &commands->pass->subpasses[commands->subpass = number];
    for (uint32_t i = 0; i < subpass->count; i++)
        colours[i] = attachment_at(commands, subpass->colours[i]);
    depend(handle, commands->pass->within);
    attachments_use(handle, colours, subpass->count);
    return subpass->count;
}

/* After the driver has begun it. */
static void begin_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info)
{
    Device *device = device_of(handle);
    Commands *commands = commands_of(handle);
    const Pass *pass = commands->pass = table_get(VK_OBJECT_TYPE_RENDER_PASS, device, ID(info->renderPass));
    const Framebuffer *framebuffer = table_get(VK_OBJECT_TYPE_FRAMEBUFFER, device, ID(info->framebuffer));
    const VkRenderPassAttachmentBeginInfo *given =
        find_next(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    commands->views =
        commands_keep(commands, given && given->attachmentCount ? given->pAttachments : framebuffer->views,
                      pass->attachment_count * sizeof(VkImageView));
    Region region = region_of(info->renderArea, framebuffer->layers, pass->multiview, pass->view_mask);
    Attachment colours[MOST_COLOURS];
    depend(handle, pass->before);
    attachments_spoil(handle, colours, begin_subpass(handle, 0, colours), region);
    for (uint32_t i = 0; i < pass->attachment_count; i++)
        if (pass->attachments[i].drawn)
            attachment_write(handle, "vkCmdBeginRenderPass (for an attachment)", attachment_at(commands, i), region,
                             true, true);
}

static void next_subpass(VkCommandBuffer handle)
{
    begin_subpass(handle, commands_of(handle)->subpass + 1, (Attachment[MOST_COLOURS]){0});
}

static void end_pass(VkCommandBuffer handle)
{
    const Pass *pass = commands_of(handle)->pass;
    const Barrier implicit = {
        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
        .flushed = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT, .global = true};
    attachments_end(handle);
    depend(handle, pass->within);
    depend(handle, implicit);
    depend(handle, pass->after);
}

static void CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info, VkSubpassContents contents)
{
    device_of(handle)->next.CmdBeginRenderPass(handle, info, contents);
    begin_pass(handle, info);
}
HOOK(CmdBeginRenderPass)

static void CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                const VkSubpassBeginInfo *subpass)
{
    EITHER(device_of(handle), CmdBeginRenderPass2, KHR)(handle, info, subpass);
    begin_pass(handle, info);
}
HOOK(CmdBeginRenderPass2)
HOOK_AS(CmdBeginRenderPass2KHR, CmdBeginRenderPass2)

static void CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents)
{
    next_subpass(handle);
    device_of(handle)->next.CmdNextSubpass(handle, contents);
}
HOOK(CmdNextSubpass)

static void CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *next, const VkSubpassEndInfo *end)
{
    next_subpass(handle);
    EITHER(device_of(handle), CmdNextSubpass2, KHR)(handle, next, end);
}
HOOK(CmdNextSubpass2)
HOOK_AS(CmdNextSubpass2KHR, CmdNextSubpass2)

static void CmdEndRenderPass(VkCommandBuffer handle)
{
    end_pass(handle);
    device_of(handle)->next.CmdEndRenderPass(handle);
}
HOOK(CmdEndRenderPass)

static void CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo *end)
{
    end_pass(handle);
    EITHER(device_of(handle), CmdEndRenderPass2, KHR)(handle, end);
}
HOOK(CmdEndRenderPass2)
HOOK_AS(CmdEndRenderPass2KHR, CmdEndRenderPass2)
