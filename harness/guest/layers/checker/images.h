/* Images. In a `Span` of one, the memory is the image's own handle. */
#pragma once

#include "checker.h"

#define FIRST_TEXEL ((uint64_t)1 << 60) /* no real memory has such offsets */
enum { TEXEL = 4 };

typedef struct {
    VkFormat format;
    VkExtent3D extent;
    uint32_t levels, layers;
    VkImageUsageFlags usage;
} Image;

typedef struct {
    Span span;
    VkExtent2D extent;
    VkFormat format;
    bool for_shaders; /* they may read its image, which is no swapchain's */
} View;

const Image *image_of(Device *device, VkImage image);
Span image_layers(Device *device, VkImage image, uint32_t level, uint32_t first, uint32_t count);
Span image_whole(Device *device, VkImage image);
const View *view_of(Device *device, VkImageView view);
Span view_span(Device *device, VkImageView view);

/* Within the region's layers; `z` counts on through them. */
Range image_row(const Image *image, const VkBufferImageCopy *region, uint32_t y, uint32_t z);
