/* What the checks need to know of formats. */
#pragma once

#include "checker.h"

uint32_t format_size(VkFormat format);
uint32_t format_block(VkFormat format, VkImageAspectFlags aspect, VkExtent3D *extent); /* gives its size in a buffer */
Components format_components(VkFormat format);
bool format_poison(VkFormat format, VkClearColorValue *colour);
