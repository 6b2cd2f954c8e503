/* The commands whose bytes are known when they are recorded: copies, fills, updates, indices and arguments. */
#include "formats.h"
#include "images.h"
#include "marks.h"

/* Gathers what one command touches in one buffer or image. */
typedef struct {
    Span buffer;
    LIST(Range) ranges;
} Bytes;

static Bytes bytes_in(VkCommandBuffer handle, VkBuffer buffer)
{
    Device *device = device_of(handle);
    return (Bytes){.buffer = device->own->sync ? buffer_span(device, buffer, 0, VK_WHOLE_SIZE) : (Span){0}};
}

static void add_bytes(Bytes *bytes, uint64_t offset, uint64_t size)
{
    if (!size || offset >= bytes->buffer.size)
        return;
    uint64_t start = bytes->buffer.start + offset, end = start + MIN(size, bytes->buffer.size - offset);
    if (bytes->ranges.length && bytes->ranges.items[bytes->ranges.length - 1].end == start)
        bytes->ranges.items[bytes->ranges.length - 1].end = end;
    else
        PUSH(bytes->ranges, (Range){start, end});
}

static void play_access(Device *device, const void *access) { order_access(device, access); }

static bool add_access(VkCommandBuffer handle, const char *command, Kind kind, const Bytes *bytes)
{
    if (!bytes->ranges.length)
        return false;
    Commands *commands = commands_of(handle);
    Access access = {.kind = kind,
                     .command = command,
                     .memory = bytes->buffer.memory,
                     .range_count = bytes->ranges.length,
                     .ranges = bytes->ranges.items};
    PUSH(commands->owned, bytes->ranges.items);
    commands_add(handle, play_access, &access, sizeof access);
    return true;
}

static bool add_rows(VkCommandBuffer handle, const char *command, Kind kind, VkBuffer buffer, uint64_t offset,
                     uint64_t size, uint32_t count, uint64_t stride)
{
    Bytes bytes = bytes_in(handle, buffer);
    for (uint32_t i = 0; i < count && bytes.buffer.size; i++)
        add_bytes(&bytes, offset + i * stride, size);
    return add_access(handle, command, kind, &bytes);
}

bool add_arguments(VkCommandBuffer handle, const char *command, VkBuffer buffer, uint64_t offset, uint64_t size,
                   uint32_t count, uint64_t stride)
{
    return add_rows(handle, command, INDIRECT_READ, buffer, offset, size, count, stride);
}

bool add_indices(VkCommandBuffer handle, const char *command, uint32_t first, uint32_t count)
{
    const Commands *commands = commands_of(handle);
    Bytes bytes = {.buffer = commands->indices};
    if (device_of(handle)->own->sync)
        add_bytes(&bytes, (uint64_t)first * commands->index_size, (uint64_t)count * commands->index_size);
    return add_access(handle, command, INDEX_READ, &bytes);
}

static void CmdFillBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                          uint32_t word)
{
    uint64_t words = buffer_span(device_of(handle), buffer, offset, size).size / 4;
    add_rows(handle, "vkCmdFillBuffer", TRANSFER_WRITE, buffer, offset, 4 * words, 1, 0);
    device_of(handle)->next.CmdFillBuffer(handle, buffer, offset, size, word);
}
HOOK(CmdFillBuffer)

static void CmdUpdateBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                            const void *data)
{
    add_rows(handle, "vkCmdUpdateBuffer", TRANSFER_WRITE, buffer, offset, size, 1, 0);
    device_of(handle)->next.CmdUpdateBuffer(handle, buffer, offset, size, data);
}
HOOK(CmdUpdateBuffer)

/* This and the next serve both versions of a region, whose members have the same names. */
#define ADD_COPY(command, source, target, count, regions) \
    do { \
        Bytes from = bytes_in(handle, source), to = bytes_in(handle, target); \
        for (uint32_t i = 0; i < (count); i++) { \
            add_bytes(&from, (regions)[i].srcOffset, (regions)[i].size); \
            add_bytes(&to, (regions)[i].dstOffset, (regions)[i].size); \
        } \
        add_access(handle, command, TRANSFER_READ, &from); \
        add_access(handle, command, TRANSFER_WRITE, &to); \
    } while (0)

#define ADD_IMAGE_COPY(command, kind, linear, image, count, regions) \
    do { \
        Bytes bytes = bytes_in(handle, linear); \
        const Image *known = image_of(device_of(handle), image); \
        for (__auto_type each = (regions); known && bytes.buffer.size && each < (regions) + (count); each++) { \
            VkBufferImageCopy region = {each->bufferOffset,     each->bufferRowLength, each->bufferImageHeight, \
                                        each->imageSubresource, each->imageOffset,     each->imageExtent}; \
            add_texels(&bytes, known, region); \
            add_region(handle, command, kind == TRANSFER_READ ? TRANSFER_WRITE : TRANSFER_READ, image, region); \
        } \
        add_access(handle, command, kind, &bytes); \
    } while (0)

static void CmdCopyBuffer(VkCommandBuffer handle, VkBuffer source, VkBuffer target, uint32_t count,
                          const VkBufferCopy *regions)
{
    ADD_COPY("vkCmdCopyBuffer", source, target, count, regions);
    device_of(handle)->next.CmdCopyBuffer(handle, source, target, count, regions);
}
HOOK(CmdCopyBuffer)

static void CmdCopyBuffer2(VkCommandBuffer handle, const VkCopyBufferInfo2 *info)
{
    ADD_COPY("vkCmdCopyBuffer2", info->srcBuffer, info->dstBuffer, info->regionCount, info->pRegions);
    EITHER(device_of(handle), CmdCopyBuffer2, KHR)(handle, info);
}
HOOK(CmdCopyBuffer2)
HOOK_AS(CmdCopyBuffer2KHR, CmdCopyBuffer2)

static void add_region(VkCommandBuffer handle, const char *command, Kind kind, VkImage image, VkBufferImageCopy region)
{
    Device *device = device_of(handle);
    const VkImageSubresourceLayers *part = &region.imageSubresource;
    const Image *known = image_of(device, image);
    Bytes bytes = {.buffer = image_layers(device, image, part->mipLevel, part->baseArrayLayer, part->layerCount)};
    uint32_t slices = MIN(part->layerCount, known->layers - part->baseArrayLayer) * region.imageExtent.depth;
    for (uint32_t z = 0; part->aspectMask == VK_IMAGE_ASPECT_COLOR_BIT && z < slices; z++)
        for (uint32_t y = 0; y < region.imageExtent.height; y++) {
            Range row = image_row(known, &region, y, z);
            add_bytes(&bytes, row.start, row.end - row.start);
        }
    add_access(handle, command, kind, &bytes);
}

static void CmdClearColorImage(VkCommandBuffer handle, VkImage image, VkImageLayout layout,
                               const VkClearColorValue *color, uint32_t count, const VkImageSubresourceRange *ranges)
{
    Device *device = device_of(handle);
    const Image *known = device->own->sync ? image_of(device, image) : NULL;
    for (const VkImageSubresourceRange *each = ranges; known && each < ranges + count; each++)
        for (uint32_t level = 0; level < MIN(each->levelCount, known->levels - each->baseMipLevel); level++) {
            Span span = image_layers(device, image, each->baseMipLevel + level, each->baseArrayLayer, each->layerCount);
            Bytes bytes = {.buffer = span};
            add_bytes(&bytes, 0, span.size);
            add_access(handle, "vkCmdClearColorImage", TRANSFER_WRITE, &bytes);
        }
    device->next.CmdClearColorImage(handle, image, layout, color, count, ranges);
}
HOOK(CmdClearColorImage)

static uint64_t blocks(uint64_t texels, uint32_t each) { return (texels + each - 1) / each; }

static void add_texels(Bytes *bytes, const Image *image, VkBufferImageCopy region)
{
    const VkImageSubresourceLayers *part = &region.imageSubresource;
    VkExtent3D block, extent = region.imageExtent;
    uint64_t size = format_block(image->format, part->aspectMask, &block);
    if (!size)
        return;
    uint64_t row = size * blocks(region.bufferRowLength ?: extent.width, block.width);
    uint64_t slice = row * blocks(region.bufferImageHeight ?: extent.height, block.height);
    uint32_t layers = MIN(part->layerCount, image->layers - part->baseArrayLayer);
    for (uint64_t z = 0; z < layers * blocks(extent.depth, block.depth); z++)
        for (uint64_t y = 0; y < blocks(extent.height, block.height); y++)
            add_bytes(bytes, region.bufferOffset + z * slice + y * row, size * blocks(extent.width, block.width));
}

static void CmdCopyBufferToImage(VkCommandBuffer handle, VkBuffer buffer, VkImage image, VkImageLayout layout,
                                 uint32_t count, const VkBufferImageCopy *regions)
{
    ADD_IMAGE_COPY("vkCmdCopyBufferToImage", TRANSFER_READ, buffer, image, count, regions);
    device_of(handle)->next.CmdCopyBufferToImage(handle, buffer, image, layout, count, regions);
}
HOOK(CmdCopyBufferToImage)

static void CmdCopyImageToBuffer(VkCommandBuffer handle, VkImage image, VkImageLayout layout, VkBuffer buffer,
                                 uint32_t count, const VkBufferImageCopy *regions)
{
    ADD_IMAGE_COPY("vkCmdCopyImageToBuffer", TRANSFER_WRITE, buffer, image, count, regions);
    device_of(handle)->next.CmdCopyImageToBuffer(handle, image, layout, buffer, count, regions);
}
HOOK(CmdCopyImageToBuffer)

static void CmdCopyBufferToImage2(VkCommandBuffer handle, const VkCopyBufferToImageInfo2 *info)
{
    ADD_IMAGE_COPY("vkCmdCopyBufferToImage2", TRANSFER_READ, info->srcBuffer, info->dstImage, info->regionCount,
                   info->pRegions);
    EITHER(device_of(handle), CmdCopyBufferToImage2, KHR)(handle, info);
}
HOOK(CmdCopyBufferToImage2)
HOOK_AS(CmdCopyBufferToImage2KHR, CmdCopyBufferToImage2)

static void CmdCopyImageToBuffer2(VkCommandBuffer handle, const VkCopyImageToBufferInfo2 *info)
{
    ADD_IMAGE_COPY("vkCmdCopyImageToBuffer2", TRANSFER_WRITE, info->dstBuffer, info->srcImage, info->regionCount,
                   info->pRegions);
    EITHER(device_of(handle), CmdCopyImageToBuffer2, KHR)(handle, info);
}
HOOK(CmdCopyImageToBuffer2)
HOOK_AS(CmdCopyImageToBuffer2KHR, CmdCopyImageToBuffer2)
