static VkFormatProperties format_features(VkFormat format)
{
    VkFormatProperties found;
    vkGetPhysicalDeviceFormatProperties(physical, format, &found);
    return found;
}

static VkBufferView make_texels(VkBuffer buffer, VkFormat format, VkDeviceSize offset, VkDeviceSize size)
{
    VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, NULL, 0, buffer, format, offset, size};
    VkBufferView view;
    CHECK(vkCreateBufferView(device, &info, NULL, &view));
    return view;
}

// The image stays in the general layout.
static VkImage make_image(VkImageAspectFlags aspect, VkImageCreateInfo info)
{
    info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
    info.samples = VK_SAMPLE_COUNT_1_BIT;
    info.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    VkImageFormatProperties most;
    VkResult result = vkGetPhysicalDeviceImageFormatProperties(physical, info.format, info.imageType, info.tiling,
                                                               info.usage, info.flags, &most);
    need(result == VK_SUCCESS && info.extent.width <= most.maxExtent.width &&
             info.extent.height <= most.maxExtent.height && info.extent.depth <= most.maxExtent.depth &&
             info.mipLevels <= most.maxMipLevels && info.arrayLayers <= most.maxArrayLayers,
         "images of this type and size in this format");
    VkImage image;
    CHECK(vkCreateImage(device, &info, NULL, &image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image, &needs);
    CHECK(vkBindImageMemory(device, image, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, NULL), 0));
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = image,
                                    .subresourceRange = {aspect, 0, info.mipLevels, 0, info.arrayLayers}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0,
                         NULL, 1, &barrier);
    return image;
}

static void write_image(VkImage image, VkImageSubresourceLayers part, VkExtent3D extent, const void *data, size_t size)
{
    void *mapped;
    VkBuffer staging = make_buffer(size, 0, &mapped);
    memcpy(mapped, data, size);
    VkBufferImageCopy region = {.imageSubresource = part, .imageExtent = extent};
    vkCmdCopyBufferToImage(commands, staging, image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    submit();
}

static const void *read_image(VkImage image, VkImageSubresourceLayers part, VkExtent3D extent, size_t size)
{
    void *mapped;
    VkBuffer staging = make_buffer(size, 0, &mapped);
    VkBufferImageCopy region = {.imageSubresource = part, .imageExtent = extent};
    vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, staging, 1, &region);
    submit();
    return mapped;
}

static VkImageView make_view(VkImageUsageFlags usage, VkImageViewCreateInfo info)
{
    info.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO;
    info.pNext = &(VkImageViewUsageCreateInfo){.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, .usage = usage};
    VkImageView view;
    CHECK(vkCreateImageView(device, &info, NULL, &view));
    return view;
}

static VkSampler make_sampler(VkSamplerCreateInfo info)
{
    info.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
    VkSampler sampler;
    CHECK(vkCreateSampler(device, &info, NULL, &sampler));
    return sampler;
}
