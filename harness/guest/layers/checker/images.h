/* Images. In a `Span` of one, the memory is the image's own handle. */
#pragma once

#include "checker.h"

#define FIRST_TEXEL ((uint64_t)1 << 60) /* no real memory has such offsets */

typedef struct {
    VkFormat format;
    VkExtent3D extent;
    uint32_t levels, layers;
} Image;

const Image *image_of(Device *device, VkImage image);
Span image_layers(Device *device, VkImage image, uint32_t level, uint32_t first, uint32_t count);
Span image_whole(Device *device, VkImage image);
Span view_span(Device *device, VkImageView view);

/* Within the region's layers; `z` counts on through them. */
Range image_row(const Image *image, const VkBufferImageCopy *region, uint32_t y, uint32_t z);
