// Vulkan promises every resource a device-local type, and every buffer a coherent one that can be mapped.
static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags wanted, const void *next)
{
    VkPhysicalDeviceMemoryProperties types;
    vkGetPhysicalDeviceMemoryProperties(physical, &types);
    uint32_t i = 0;
    while (i < types.memoryTypeCount &&
           !(needs.memoryTypeBits >> i & 1 && (types.memoryTypes[i].propertyFlags & wanted) == wanted))
        i++;
    need(i < types.memoryTypeCount, "a fitting type of memory");
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, needs.size, i};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(device, &info, NULL, &memory));
    return memory;
}

// The buffer is device-local, unless `mapped` asks for a pointer to it.
static VkBuffer make_buffer(VkDeviceSize size, VkBufferUsageFlags usage, void **mapped)
{
    usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    VkBuffer buffer;
    CHECK(vkCreateBuffer(device, &info, NULL, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryPropertyFlags host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkDeviceMemory memory = allocate(needs, mapped ? host : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                     usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressed : NULL);
    CHECK(vkBindBufferMemory(device, buffer, memory, 0));
    if (mapped)
        CHECK(vkMapMemory(device, memory, 0, size, 0, mapped));
    return buffer;
}

static void write_buffer(VkBuffer buffer, const void *data, size_t size)
{
    void *mapped;
    VkBuffer staging = make_buffer(size, 0, &mapped);
    memcpy(mapped, data, size);
    vkCmdCopyBuffer(commands, staging, buffer, 1, &(VkBufferCopy){.size = size});
    submit();
}

static const void *read_buffer(VkBuffer buffer, VkDeviceSize offset, size_t size)
{
    void *mapped;
    VkBuffer staging = make_buffer(size, 0, &mapped);
    vkCmdCopyBuffer(commands, buffer, staging, 1, &(VkBufferCopy){.srcOffset = offset, .size = size});
    submit();
    return mapped;
}

// At byte `at` of the data, stores the address of byte `offset` of the buffer.
static void put_address(void *data, size_t at, VkBuffer buffer, VkDeviceSize offset)
{
    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer};
    VkDeviceAddress address = vkGetBufferDeviceAddress(device, &info) + offset;
    memcpy((char *)data + at, &address, sizeof address);
}
