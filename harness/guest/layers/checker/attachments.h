/* The attachments of a render pass that is being recorded, be it dynamic or a render pass object. */
#pragma once

#include "images.h"

typedef struct {
    VkImageView view;
    bool depth;
    VkAttachmentLoadOp load;
    VkAttachmentStoreOp store;
} Attachment;

typedef struct {
    VkRect2D area;
    uint32_t layers; /* so many are sure to be drawn to, from the first on */
    bool multiview;
} Region;

static inline Region region_of(VkRect2D area, uint32_t layers, bool multiview, uint32_t view_mask)
{
    return (Region){area, multiview ? (uint32_t)__builtin_ctzll(~(uint64_t)view_mask) : layers, multiview};
}

/* An attachment is written from the start of its pass to the end. At the start, that is judged against what came
 * before; what comes later is judged against the end. Reads inside the pass conflict with neither. */
void attachment_write(VkCommandBuffer handle, const char *command, Attachment attachment, Region region, bool begins,
                      bool ends);
void attachments_end(VkCommandBuffer handle);

/* The colour attachments of the subpass that has just begun. */
void attachments_use(VkCommandBuffer handle, const Attachment *colours, uint32_t count);
void attachments_spoil(VkCommandBuffer handle, const Attachment *colours, uint32_t count, Region region);
