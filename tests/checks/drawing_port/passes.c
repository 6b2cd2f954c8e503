// Attachments that are sampled later.
#include "rig.h"

// Draws ones in the second subpass of a render pass object, or else only discards. `last` may be null.
static Image render(const Rig *r, VkAttachmentLoadOp load, const VkSubpassDependency *last, bool draws)
{
    Image image = make_image(&r->gpu, r->commands, TEXTURE);
    VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    vkCmdClearColorImage(r->commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){.uint32 = {1}}, 1, &all);
    full_barrier(r->commands);
    VkAttachmentDescription attachment = {0, PIXEL_FORMAT, 1, load, .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                    .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}};
    VkSubpassDependency dependencies[2] = {{0, 1, STAGE(COLOR_ATTACHMENT_OUTPUT), STAGE(COLOR_ATTACHMENT_OUTPUT),
                                            ACCESS(COLOR_ATTACHMENT_WRITE), ACCESS(COLOR_ATTACHMENT_WRITE)}};
    dependencies[1] = last ? *last : dependencies[1];
    VkGraphicsPipelineCreateInfo info = drawing_state();
    MUST(vkCreateRenderPass(r->gpu.device, INFO(VkRenderPassCreateInfo, RENDER_PASS_CREATE_INFO, NULL, 0, 1, &attachment,
                            2, (VkSubpassDescription[]){subpass, subpass}, 1 + !!last, dependencies), NULL,
                            &info.renderPass));
    VkFramebuffer framebuffer;
    MUST(vkCreateFramebuffer(r->gpu.device, INFO(VkFramebufferCreateInfo, FRAMEBUFFER_CREATE_INFO, NULL, 0,
                             info.renderPass, 1, &image.view, SIDE, SIDE, 1), NULL, &framebuffer));
    info.pNext = NULL;
    info.subpass = 1;
    vkCmdBeginRenderPass(r->commands, INFO(VkRenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, NULL, info.renderPass,
                         framebuffer, {.extent = {SIDE, SIDE}}), VK_SUBPASS_CONTENTS_INLINE);
    vkCmdNextSubpass(r->commands, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(r->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      make_drawing_with(&r->gpu, info, r->kernel.layout, "cover", "one"));
    vkCmdDraw(r->commands, 3, draws, 0, 0);
    vkCmdEndRenderPass(r->commands);
    return image;
}

static bool shows_ones(Rig r, VkImageView view, const char *fragment)
{
    r.kernel.layout = bind_texture(&r.gpu, r.commands, view);
    begin_rendering(r.commands, r.image, CLEAR);
    use(&r, "cover", fragment);
    vkCmdDraw(r.commands, 3, 1, 0, 0);
    return ends_with(&r, 1);
}

// In the broken form the dependency leads into the pass, and not out of it.
static bool dependency(bool bug)
{
    Rig r = make_rig(NULL, NULL);
    VkSubpassDependency last = {bug ? VK_SUBPASS_EXTERNAL : 1, bug ? 0 : VK_SUBPASS_EXTERNAL,
                                STAGE(COLOR_ATTACHMENT_OUTPUT), STAGE(FRAGMENT_SHADER), ACCESS(COLOR_ATTACHMENT_WRITE),
                                ACCESS(SHADER_READ)};
    return shows_ones(r, render(&r, VK_ATTACHMENT_LOAD_OP_LOAD, &last, true).view, "look");
}

// A barrier for an earlier stage orders the later ones too, but shows them nothing.
static bool earlier_stage(bool bug)
{
    Rig r = make_rig(NULL, NULL);
    Image image = render(&r, VK_ATTACHMENT_LOAD_OP_DONT_CARE, NULL, true);
    barrier(&r, STAGE(ALL_GRAPHICS), ACCESS(MEMORY_WRITE), STAGE(VERTEX_SHADER), ACCESS(SHADER_READ));
    if (!bug)
        barrier(&r, STAGE(FRAGMENT_SHADER), 0, STAGE(FRAGMENT_SHADER), ACCESS(SHADER_READ));
    return shows_ones(r, image.view, "look");
}

static bool not_loaded(bool bug)
{
    Rig r = make_rig(NULL, NULL);
    Image image = render(&r, VK_ATTACHMENT_LOAD_OP_DONT_CARE, NULL, !bug);
    full_barrier(r.commands);
    return shows_ones(r, image.view, "look");
}

static bool shadow_map(bool bug)
{
    Rig r = make_rig(NULL, NULL);
    Image depths = make_image_of(&r.gpu, r.commands, VK_FORMAT_D32_SFLOAT, VK_IMAGE_ASPECT_DEPTH_BIT,
                                 VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT);
    vkCmdBeginRendering(r.commands, INFO(VkRenderingInfo, RENDERING_INFO, .renderArea.extent = {SIDE, SIDE},
                        .layerCount = 1,
                        .pDepthAttachment = INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, NULL, depths.view,
                                                 VK_IMAGE_LAYOUT_GENERAL, .loadOp = CLEAR,
                                                 .clearValue.depthStencil.depth = 1)));
    vkCmdEndRendering(r.commands);
    barrier(&r, bug ? STAGE(COLOR_ATTACHMENT_OUTPUT) : STAGE(LATE_FRAGMENT_TESTS),
            bug ? ACCESS(COLOR_ATTACHMENT_WRITE) : ACCESS(DEPTH_STENCIL_ATTACHMENT_WRITE), STAGE(FRAGMENT_SHADER),
            ACCESS(SHADER_READ));
    return shows_ones(r, depths.view, "shadow");
}

MAIN({"dependency", dependency}, {"earlier-stage", earlier_stage}, {"not-loaded", not_loaded},
     {"shadow-map", shadow_map})
