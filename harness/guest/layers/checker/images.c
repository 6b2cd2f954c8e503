/* Images, seen as memory of their own with a word for each texel: level after level, and in each layer after layer.
 * guest/instrument/texels.py counts in the same way. */
#include "images.h"
#include "marks.h"

const Image *image_of(Device *device, VkImage image) { return table_get(VK_OBJECT_TYPE_IMAGE, device, ID(image)); }

static VkExtent3D extent_at(const Image *image, uint32_t level)
{
    VkExtent3D all = image->extent;
    return (VkExtent3D){MAX(all.width >> level, 1), MAX(all.height >> level, 1), MAX(all.depth >> level, 1)};
}

static uint64_t layer_size(const Image *image, uint32_t level)
{
    VkExtent3D extent = extent_at(image, level);
    return (uint64_t)TEXEL * extent.width * extent.height * extent.depth;
}

Span image_layers(Device *device, VkImage handle, uint32_t level, uint32_t first, uint32_t count)
{
    const Image *image = image_of(device, handle);
    if (!image || level >= image->levels || first >= image->layers)
        return (Span){0};
    uint64_t start = FIRST_TEXEL + first * layer_size(image, level);
    for (uint32_t earlier = 0; earlier < level; earlier++)
        start += image->layers * layer_size(image, earlier);
    return (Span){(VkDeviceMemory)handle, start, MIN(count, image->layers - first) * layer_size(image, level)};
}

Span image_whole(Device *device, VkImage handle)
{
    return image_of(device, handle) ? (Span){(VkDeviceMemory)handle, FIRST_TEXEL, FIRST_TEXEL} : (Span){0};
}

Range image_row(const Image *image, const VkBufferImageCopy *region, uint32_t y, uint32_t z)
{
    VkExtent3D extent = extent_at(image, region->imageSubresource.mipLevel);
    VkOffset3D at = region->imageOffset;
    uint64_t start = (((uint64_t)at.z + z) * extent.height + at.y + y) * extent.width + at.x;
    return (Range){TEXEL * start, TEXEL * (start + region->imageExtent.width)};
}

const View *view_of(Device *device, VkImageView view) { return table_get(VK_OBJECT_TYPE_IMAGE_VIEW, device, ID(view)); }

Span view_span(Device *device, VkImageView handle)
{
    const View *view = view_of(device, handle);
    return view ? view->span : (Span){0};
}

static VkResult CreateImage(VkDevice handle, const VkImageCreateInfo *info, const VkAllocationCallbacks *memory,
                            VkImage *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateImage(handle, info, memory, out);
    Image image = {info->format, info->extent, info->mipLevels, info->arrayLayers, info->usage};
    if (result == VK_SUCCESS)
        free(table_set(VK_OBJECT_TYPE_IMAGE, device, ID(*out), duplicate(&image, sizeof image)));
    if (info->flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT)
        device->own->sparse = true;
    return result;
}
HOOK(CreateImage)

static void DestroyImage(VkDevice handle, VkImage image, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    free(table_set(VK_OBJECT_TYPE_IMAGE, device, ID(image), NULL));
    if (queue_enter(device)) {
        history_forget(device, (VkDeviceMemory)image);
        queue_leave(device);
    }
    device->next.DestroyImage(handle, image, memory);
}
HOOK(DestroyImage)

/* Only a view whose texels are those of one level can be followed. */
static VkResult CreateImageView(VkDevice handle, const VkImageViewCreateInfo *info, const VkAllocationCallbacks *memory,
                                VkImageView *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateImageView(handle, info, memory, out);
    const Image *image = image_of(device, info->image);
    const VkImageSubresourceRange *range = &info->subresourceRange;
    const VkImageUsageFlags read =
        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    View view = {.format = info->format, .for_shaders = image && image->usage & read};
    if (image && MIN(range->levelCount, image->levels - range->baseMipLevel) == 1 &&
        range->aspectMask & (VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT) &&
        !find_next(info->pNext, VK_STRUCTURE_TYPE_IMAGE_VIEW_SLICED_CREATE_INFO_EXT) &&
        (image->extent.depth == 1 || info->viewType == VK_IMAGE_VIEW_TYPE_3D)) {
        VkExtent3D extent = extent_at(image, range->baseMipLevel);
        view.span = image_layers(device, info->image, range->baseMipLevel, range->baseArrayLayer, range->layerCount);
        view.extent = (VkExtent2D){extent.width, extent.height};
    }
    if (result == VK_SUCCESS)
        free(table_set(VK_OBJECT_TYPE_IMAGE_VIEW, device, ID(*out), duplicate(&view, sizeof view)));
    return result;
}
HOOK(CreateImageView)

FREE_ON_DESTROY(ImageView, IMAGE_VIEW)
