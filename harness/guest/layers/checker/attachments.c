/* What a render pass does to its attachments, and dynamic rendering. */
#include "attachments.h"
#include "formats.h"
#include "marks.h"

static void play_beginning(Device *device, const void *access) { order_begin(device, access); }
static void play_ending(Device *device, const void *access) { order_finish(device, access); }

/* Depth that is loaded may well be only read, and shaders may then sample it at the same time. */
static bool is_written(Attachment attachment)
{
    if (attachment.load == VK_ATTACHMENT_LOAD_OP_CLEAR)
        return true;
    return attachment.store != VK_ATTACHMENT_STORE_OP_NONE && !attachment.depth;
}

void attachment_write(VkCommandBuffer handle, const char *command, Attachment attachment, Region region, bool begins,
                      bool ends)
{
    Commands *commands = commands_of(handle);
    const View *view = view_of(device_of(handle), attachment.view);
    if (!device_of(handle)->own->sync || !view || !view->span.size || !view->for_shaders || !is_written(attachment))
        return;
    LIST(Range) rows = {0};
    VkRect2D area = region.area;
    for (uint64_t layer = 0; layer < region.layers && area.extent.width; layer++)
        for (uint64_t y = area.offset.y; y < area.offset.y + area.extent.height; y++) {
            uint64_t start = view->span.start +
                             TEXEL * ((layer * view->extent.height + y) * view->extent.width + area.offset.x),
                     end = start + TEXEL * area.extent.width;
            if (rows.length && rows.items[rows.length - 1].end == start)
                rows.items[rows.length - 1].end = end;
            else
                PUSH(rows, (Range){start, end});
        }
    PUSH(commands->owned, rows.items);
    Access access = {.kind = attachment.depth ? DEPTH_WRITE : COLOUR_WRITE,
                     .command = command,
                     .memory = view->span.memory,
                     .range_count = rows.length,
                     .ranges = rows.items};
    if (begins)
        commands_add(handle, play_beginning, &access, sizeof access);
    if (ends)
        PUSH(commands->endings, (Step){play_ending, commands_keep(commands, &access, sizeof access)});
}

void attachments_end(VkCommandBuffer handle)
{
    Commands *commands = commands_of(handle);
    EACH(step, commands->endings)
        PUSH(commands->steps, *step);
    commands->endings.length = 0;
}

static void play_use(Device *device, const void *components)
{
    device->own->attached = *(const Components *)components;
}

/* This is a step, since a secondary command buffer may draw without knowing its attachments. */
void attachments_use(VkCommandBuffer handle, const Attachment *colours, uint32_t count)
{
    Components all = 0;
    for (uint32_t i = 0; i < MIN(count, MOST_COLOURS); i++) {
        const View *view = view_of(device_of(handle), colours[i].view);
        all |= (view ? format_components(view->format) : 0) << 4 * i;
    }
    commands_add(handle, play_use, &all, sizeof all);
}

/* The drivers keep the contents of an attachment whose load is DONT_CARE, and a tiling GPU does not. */
void attachments_spoil(VkCommandBuffer handle, const Attachment *colours, uint32_t count, Region region)
{
    Device *device = device_of(handle);
    for (uint32_t i = 0; device->own->uninitialized && is_heard() && i < count; i++) {
        const View *view = view_of(device, colours[i].view);
        VkClearAttachment clear = {VK_IMAGE_ASPECT_COLOR_BIT, .colorAttachment = i};
        VkClearRect all = {region.area, 0, region.multiview ? 1 : region.layers};
        if (view && view->for_shaders && colours[i].load == VK_ATTACHMENT_LOAD_OP_DONT_CARE &&
            format_poison(view->format, &clear.clearValue.color))
            device->next.CmdClearAttachments(handle, 1, &clear, 1, &all);
    }
}

static Attachment attachment_of(const VkRenderingAttachmentInfo *info, bool depth)
{
    return (Attachment){info->imageView, depth, info->loadOp, info->storeOp};
}

static void CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    const char *command = "vkCmdBeginRendering (for an attachment)";
    bool begins = !(info->flags & VK_RENDERING_RESUMING_BIT), ends = !(info->flags & VK_RENDERING_SUSPENDING_BIT);
    Region region = region_of(info->renderArea, info->layerCount, info->viewMask, info->viewMask);
    Attachment colours[MOST_COLOURS];
    uint32_t count = MIN(info->colorAttachmentCount, MOST_COLOURS);
    for (uint32_t i = 0; i < count; i++) {
        const VkRenderingAttachmentInfo *each = &info->pColorAttachments[i];
        attachment_write(handle, command, colours[i] = attachment_of(each, false), region, begins, ends);
        if (each->imageView && each->resolveMode && ends)
            attachment_write(handle, command, (Attachment){.view = each->resolveImageView}, region, begins, ends);
    }
    if (info->pDepthAttachment)
        attachment_write(handle, command, attachment_of(info->pDepthAttachment, true), region, begins, ends);
    attachments_use(handle, colours, count);
    EITHER(device_of(handle), CmdBeginRendering, KHR)(handle, info);
    attachments_spoil(handle, colours, begins ? count : 0, region);
}
HOOK(CmdBeginRendering)
HOOK_AS(CmdBeginRenderingKHR, CmdBeginRendering)

static void CmdEndRendering(VkCommandBuffer handle)
{
    attachments_end(handle);
    EITHER(device_of(handle), CmdEndRendering, KHR)(handle);
}
HOOK(CmdEndRendering)
HOOK_AS(CmdEndRenderingKHR, CmdEndRendering)

/* The outputs of the pass's further draws are not judged. */
static void CmdSetRenderingAttachmentLocations(VkCommandBuffer handle, const VkRenderingAttachmentLocationInfo *info)
{
    attachments_use(handle, NULL, 0);
    EITHER(device_of(handle), CmdSetRenderingAttachmentLocations, KHR)(handle, info);
}
HOOK(CmdSetRenderingAttachmentLocations)
HOOK_AS(CmdSetRenderingAttachmentLocationsKHR, CmdSetRenderingAttachmentLocations)
