// Textures with texels that hold nothing. A software driver gives zeros for new ones, and keeps those that were there.
#define PIXEL_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#include <corpus/cases.h>
#include <corpus/draw.h>

static void clear(VkCommandBuffer commands, Image image)
{
    VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    vkCmdClearColorImage(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){0}, 1, &all);
    full_barrier(commands);
}

static bool is_half_white(const Gpu *gpu, VkCommandBuffer commands, Image image)
{
    full_barrier(commands);
    Buffer pixels = draw(gpu, commands, make_drawing(gpu, bind_texture(gpu, commands, image.view), "cover", "show"));
    return WORDS_ARE(pixels.mapped, SIDE * SIDE, i < SIDE * SIDE / 2 ? ~0u : 0);
}

// Only the upper half of an atlas is uploaded, and all of it is sampled.
static bool half_atlas(bool bug)
{
    Gpu gpu = open_gpu(DRAWING, NULL);
    VkCommandBuffer commands = begin(&gpu);
    Image atlas = make_image(&gpu, commands, TEXTURE);
    Buffer texels = make_words(&gpu, SIDE * SIDE, ~0u, 0);
    memset((char *)texels.mapped + texels.size / 2, 0, texels.size / 2);
    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageExtent = {SIDE, bug ? SIDE / 2 : SIDE, 1}};
    vkCmdCopyBufferToImage(commands, texels.handle, atlas.handle, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    return is_half_white(&gpu, commands, atlas);
}

// A pass draws over a part of a background that it has not asked to keep.
static bool dont_care(bool bug)
{
    Gpu gpu = open_gpu(DRAWING, NULL);
    VkCommandBuffer commands = begin(&gpu);
    Image layer = make_image(&gpu, commands, TEXTURE);
    clear(commands, layer);
    draw_into(commands, layer, bug ? VK_ATTACHMENT_LOAD_OP_DONT_CARE : VK_ATTACHMENT_LOAD_OP_LOAD,
              make_drawing(&gpu, make_layout(&gpu, 0, NULL, 0).layout, "cover", "badge"));
    return is_half_white(&gpu, commands, layer);
}

MAIN({"half-atlas", half_atlas}, {"dont-care", dont_care})
