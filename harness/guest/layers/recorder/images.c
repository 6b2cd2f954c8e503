/* Images. The drivers that are recorded store every one row by row, and tell its layout whatever its tiling. */
#include "recorder.h"

#include <vulkan/vk_enum_string_helper.h>

/* The header's functions are only `inline`, which in C defines none that the compiler chooses to call. */
#define inline static __inline__
#include <vulkan/utility/vk_format_utils.h>
#undef inline

typedef struct {
    uint64_t number;
    VkImageCreateInfo info;
    VkDeviceMemory memory;
    VkDeviceSize offset;
} Image;

typedef struct {
    VkImageViewCreateInfo info;
    bool sliced;
    uint64_t image; /* its number; 0 for a swapchain's */
} View;

/* 0 for a format whose texels are not simply stored one after another. */
size_t texel_size(VkFormat format)
{
    bool plain = vkuFormatTexelsPerBlock(format) == 1 && !vkuFormatRequiresYcbcrConversion(format) &&
                 !vkuFormatHasStencil(format);
    return plain ? vkuFormatElementSize(format) : 0;
}

const char *format_name(VkFormat format) { return UNPREFIXED(VkFormat, format, "VK_FORMAT_"); }

static VkResult CreateImage(VkDevice handle, const VkImageCreateInfo *info, const VkAllocationCallbacks *memory,
                            VkImage *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateImage(handle, info, memory, out);
    if (result == VK_SUCCESS && device->own->stops) {
        Image image = {.number = journal_number(), .info = *info};
        KEEP(IMAGE, *out, image);
    }
    return result;
}
HOOK(CreateImage)
FORGET_ON(DestroyImage, Image, IMAGE)

static void note_memory(Device *device, VkImage handle, VkDeviceMemory memory, VkDeviceSize offset)
{
    pthread_mutex_lock(&device->own->lock);
    Image *image = KEPT(IMAGE, handle);
    if (image) {
        image->memory = memory;
        image->offset = offset;
    }
    pthread_mutex_unlock(&device->own->lock);
}
BIND_HOOKS(Image, image, note_memory)

static VkResult CreateImageView(VkDevice handle, const VkImageViewCreateInfo *info, const VkAllocationCallbacks *memory,
                                VkImageView *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateImageView(handle, info, memory, out);
    const Image *image = KEPT(IMAGE, info->image);
    View view = {*info, find_next(info->pNext, VK_STRUCTURE_TYPE_IMAGE_VIEW_SLICED_CREATE_INFO_EXT), 0};
    VkImageSubresourceRange *range = &view.info.subresourceRange;
    if (image) {
        view.image = image->number;
        range->levelCount = MIN(range->levelCount, image->info.mipLevels - range->baseMipLevel);
        range->layerCount = MIN(range->layerCount, image->info.arrayLayers - range->baseArrayLayer);
        view.sliced |= image->info.imageType == VK_IMAGE_TYPE_3D && info->viewType != VK_IMAGE_VIEW_TYPE_3D;
    }
    if (result == VK_SUCCESS)
        KEEP(IMAGE_VIEW, *out, view);
    return result;
}
HOOK(CreateImageView)
FORGET_ON(DestroyImageView, ImageView, IMAGE_VIEW)

static const char *problem_of(const View *view, const Image *image)
{
    if (!image || !image->memory)
        return "it binds a sparse image or a swapchain's, which is not captured";
    if (image->info.samples != VK_SAMPLE_COUNT_1_BIT)
        return "it binds a multisampled image, which is not captured";
    if (!texel_size(image->info.format))
        return "it binds an image with a compressed, stencil or YCbCr format, which is not captured";
    return view->sliced ? "it binds some slices of a 3D image, which are not captured" : NULL;
}

static VkExtent3D extent_of(const Image *image, uint32_t level)
{
    VkExtent3D first = image->info.extent;
    return (VkExtent3D){first.width >> level ?: 1, first.height >> level ?: 1, first.depth >> level ?: 1};
}

static size_t size_of(const Image *image, const VkImageSubresourceRange *range)
{
    size_t texels = 0;
    for (uint32_t i = 0; i < range->levelCount; i++) {
        VkExtent3D extent = extent_of(image, range->baseMipLevel + i);
        texels += (size_t)extent.width * extent.height * extent.depth;
    }
    return texels * range->layerCount * texel_size(image->info.format);
}

/* Returns the end of what it wrote, or NULL if the rows are not where they should be. */
static char *copy_rows(Device *device, VkImage handle, VkImageSubresource part, char *to)
{
    const Image *image = KEPT(IMAGE, handle);
    VkExtent3D extent = extent_of(image, part.mipLevel);
    VkSubresourceLayout layout;
    device->next.GetImageSubresourceLayout(device->handle, handle, &part, &layout);
    size_t texel = texel_size(image->info.format), row = extent.width * texel;
    /* SwiftShader puts a border of one texel around each face of a cube. */
    if (device->properties.vendorID == VENDOR_GOOGLE && image->info.flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT)
        layout.offset += layout.rowPitch + texel;
    for (uint32_t z = 0; z < extent.depth; z++)
        for (uint32_t y = 0; y < extent.height; y++) {
            VkDeviceSize offset = image->offset + layout.offset + z * layout.depthPitch + y * layout.rowPitch;
            const char *from = span_bytes(device, (Span){image->memory, offset, row});
            if (!from)
                return NULL;
            to = mempcpy(to, from, row);
        }
    return to;
}

const char *view_save(Device *device, VkImageView handle, Blob blob)
{
    const View *view = KEPT(IMAGE_VIEW, handle);
    const Image *image = view && view->image ? KEPT(IMAGE, view->info.image) : NULL;
    if (!view || view->image != (image ? image->number : 0)) /* destroyed, so the shader cannot use it */
        return NULL;
    const VkImageSubresourceRange *range = &view->info.subresourceRange;
    const char *problem = problem_of(view, image) ?: blob_misfit(size_of(image, range));
    if (problem)
        return problem;
    char *texels = allocate(NULL, size_of(image, range)), *end = texels;
    for (uint32_t level = 0; level < range->levelCount; level++)
        for (uint32_t layer = 0; end && layer < range->layerCount; layer++) {
            VkImageSubresource part = {range->aspectMask, range->baseMipLevel + level, range->baseArrayLayer + layer};
            end = copy_rows(device, view->info.image, part, end);
        }
    problem = end ? blob_save_again(device, view, texels, end - texels, blob) : "the memory of an image was not found";
    free(texels);
    return problem;
}

static char channel(VkComponentSwizzle swizzle, char own) { return swizzle ? " 01rgba"[swizzle % 7] : own; }

bool print_view(Device *device, const char *lead, VkImageView handle)
{
    Blob blob;
    if (!entry_save(device, (Region){.view = handle}, blob))
        return false;
    const VkImageViewCreateInfo *info = &((const View *)KEPT(IMAGE_VIEW, handle))->info;
    const Image *image = KEPT(IMAGE, info->image);
    const VkImageSubresourceRange *range = &info->subresourceRange;
    VkComponentMapping from = info->components;
    VkExtent3D extent = extent_of(image, range->baseMipLevel);
    FILE *text = device->own->entry.text;
    fprintf(text, "%s{\"image\":%" PRIu64 ",\"type\":\"%s\",\"format\":\"%s\",\"extent\":[%u,%u,%u],", lead,
            image->number, UNPREFIXED(VkImageViewType, info->viewType, "VK_IMAGE_VIEW_TYPE_"),
            format_name(info->format), extent.width, extent.height, extent.depth);
    fprintf(text, "\"first_level\":%u,\"levels\":%u,\"first_layer\":%u,\"layers\":%u,", range->baseMipLevel,
            range->levelCount, range->baseArrayLayer, range->layerCount);
    fprintf(text, "\"swizzle\":\"%c%c%c%c\",\"before\":\"%s\"}", channel(from.r, 'r'), channel(from.g, 'g'),
            channel(from.b, 'b'), channel(from.a, 'a'), blob);
    return true;
}
