/* The buffers that hold the arguments of commands, as the driver gets them. The witness must be able to copy from
 * them, and to find one by an address. */
#include "witness.h"

typedef struct Addressed {
    VkBuffer buffer;
    VkDeviceSize size;
    VkDeviceAddress address; /* 0 until the program has asked for it */
    size_t index;            /* in its device's list */
} Addressed;

/* What may stand in a buffer's chain. */
typedef union {
    VkBaseOutStructure base;
    VkBufferUsageFlags2CreateInfoKHR flags;
    VkBufferDeviceAddressCreateInfoEXT address;
    VkBufferOpaqueCaptureAddressCreateInfo captured_address;
    VkDedicatedAllocationBufferCreateInfoNV dedicated;
    VkExternalMemoryBufferCreateInfo external;
    VkOpaqueCaptureDescriptorDataCreateInfoEXT captured_descriptor;
    VkVideoProfileListInfoKHR video;
} BufferLink;

static bool copy_link(BufferLink *to, const VkBaseOutStructure *from)
{
#define COPY(type, member) \
    case VK_STRUCTURE_TYPE_##type: \
        return memcpy(to, from, sizeof to->member)
    switch (from->sType) {
        COPY(BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR, flags);
        COPY(BUFFER_DEVICE_ADDRESS_CREATE_INFO_EXT, address);
        COPY(BUFFER_OPAQUE_CAPTURE_ADDRESS_CREATE_INFO, captured_address);
        COPY(DEDICATED_ALLOCATION_BUFFER_CREATE_INFO_NV, dedicated);
        COPY(EXTERNAL_MEMORY_BUFFER_CREATE_INFO, external);
        COPY(OPAQUE_CAPTURE_DESCRIPTOR_DATA_CREATE_INFO_EXT, captured_descriptor);
        COPY(VIDEO_PROFILE_LIST_INFO_KHR, video);
    default:
        return false;
    }
}

static uint64_t readable(uint64_t usage)
{
    bool read = usage & (VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
    return read ? usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT : usage;
}

static void keep_if_addressed(Device *device, VkBuffer buffer, VkDeviceSize size, uint64_t usage)
{
    const uint64_t both = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    if (!device || !device->own || (usage & both) != both)
        return;
    struct Own *own = device->own;
    pthread_mutex_lock(&own->lock);
    Addressed *kept = duplicate(&(Addressed){buffer, size, .index = own->addressed.length}, sizeof *kept);
    PUSH(own->addressed, kept);
    table_set(VK_OBJECT_TYPE_BUFFER, device, ID(buffer), kept);
    pthread_mutex_unlock(&own->lock);
}

/* Flags in the chain replace the others. The program's chain may be constant, so they are changed in a copy. */
static VkResult CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info, const VkAllocationCallbacks *memory,
                             VkBuffer *out)
{
    VkBufferCreateInfo changed = *info;
    uint64_t usage = changed.usage = readable(info->usage);
    BufferLink links[8];
    for (size_t i = 0; i < COUNT(links); i++) {
        const VkBaseOutStructure *next = i ? links[i - 1].base.pNext : info->pNext;
        if (!next || !copy_link(&links[i], next))
            break;
        if (i)
            links[i - 1].base.pNext = &links[i].base;
        changed.pNext = links;
        if (next->sType == VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR)
            usage = links[i].flags.usage = readable(links[i].flags.usage);
    }
    VkResult result = driver_of(handle)->CreateBuffer(handle, &changed, memory, out);
    if (result == VK_SUCCESS)
        keep_if_addressed(device_of(handle), *out, info->size, usage);
    return result;
}
LOWER(CreateBuffer)

static void DestroyBuffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    Addressed *kept = table_get(VK_OBJECT_TYPE_BUFFER, device, ID(buffer));
    if (kept) {
        struct Own *own = device->own;
        pthread_mutex_lock(&own->lock);
        Addressed *last = own->addressed.items[--own->addressed.length];
        own->addressed.items[last->index = kept->index] = last;
        free(table_set(VK_OBJECT_TYPE_BUFFER, device, ID(buffer), NULL));
        pthread_mutex_unlock(&own->lock);
    }
    driver_of(handle)->DestroyBuffer(handle, buffer, memory);
}
LOWER(DestroyBuffer)

static VkDeviceAddress note_address(Device *device, VkBuffer buffer, VkDeviceAddress address)
{
    Addressed *kept = table_get(VK_OBJECT_TYPE_BUFFER, device, ID(buffer));
    if (kept) {
        pthread_mutex_lock(&device->own->lock);
        kept->address = address;
        pthread_mutex_unlock(&device->own->lock);
    }
    return address;
}

#define ADDRESS(call) \
    static VkDeviceAddress call(VkDevice handle, const VkBufferDeviceAddressInfo *info) \
    { \
        return note_address(device_of(handle), info->buffer, driver_of(handle)->call(handle, info)); \
    } \
    LOWER(call)
ADDRESS(GetBufferDeviceAddress)
ADDRESS(GetBufferDeviceAddressKHR)
ADDRESS(GetBufferDeviceAddressEXT)

Argument argument_at(Device *device, VkDeviceAddress address, VkDeviceSize size)
{
    Argument found = {0};
    pthread_mutex_lock(&device->own->lock);
    EACH(each, device->own->addressed) {
        const Addressed *kept = *each;
        if (kept->address && kept->address <= address && address + size <= kept->address + kept->size)
            found = (Argument){kept->buffer, address - kept->address, .size = size};
    }
    pthread_mutex_unlock(&device->own->lock);
    return found;
}

void buffers_free(Device *device)
{
    table_drop(VK_OBJECT_TYPE_BUFFER, device, free);
    free(device->own->addressed.items);
}
