/* Which memory lies behind each buffer, and behind each device address. */
#include "memory.h"

static Buffer *buffer_of(Device *device, VkBuffer handle)
{
    return table_get(VK_OBJECT_TYPE_BUFFER, device, ID(handle));
}

Span buffer_span(Device *device, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size)
{
    const Buffer *buffer = buffer_of(device, handle);
    if (!buffer || !buffer->span.memory || offset >= buffer->span.size)
        return (Span){0};
    return (Span){buffer->span.memory, buffer->span.start + offset, MIN(size, buffer->span.size - offset)};
}

/* Of buffers that overlap there, the one that reaches furthest. */
const Buffer *buffer_at(Device *device, VkDeviceAddress address)
{
    const Buffer *found = NULL;
    EACH(each, device->own->addressed)
        if (address - (*each)->address < (*each)->span.size &&
            (!found || (*each)->address + (*each)->span.size > found->address + found->span.size))
            found = *each;
    return found;
}

static VkResult CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info, const VkAllocationCallbacks *memory,
                             VkBuffer *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateBuffer(handle, info, memory, out);
    if (result == VK_SUCCESS)
        free(table_set(VK_OBJECT_TYPE_BUFFER, device, ID(*out),
                       duplicate(&(Buffer){.span.size = info->size}, sizeof(Buffer))));
    if (info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT)
        device->own->sparse = true;
    return result;
}
HOOK(CreateBuffer)

static void DestroyBuffer(VkDevice handle, VkBuffer destroyed, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    struct Own *own = device->own;
    Buffer *buffer = table_set(VK_OBJECT_TYPE_BUFFER, device, ID(destroyed), NULL);
    if (buffer && buffer->address) {
        pthread_mutex_lock(&own->lock);
        EACH(each, own->addressed)
            if (*each == buffer)
                *each = own->addressed.items[--own->addressed.length];
        pthread_mutex_unlock(&own->lock);
    }
    if (buffer)
        guard_forget(device, buffer->span);
    free(buffer);
    device->next.DestroyBuffer(handle, destroyed, memory);
}
HOOK(DestroyBuffer)

static void bind(Device *device, VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset)
{
    Buffer *buffer = buffer_of(device, handle);
    if (buffer) {
        buffer->span.memory = memory;
        buffer->span.start = offset;
    }
}

static VkResult BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
    Device *device = device_of(handle);
    bind(device, buffer, memory, offset);
    return device->next.BindBufferMemory(handle, buffer, memory, offset);
}
HOOK(BindBufferMemory)

static VkResult BindBufferMemory2(VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    Device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        bind(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return EITHER(device, BindBufferMemory2, KHR)(handle, count, infos);
}
HOOK(BindBufferMemory2)
HOOK_AS(BindBufferMemory2KHR, BindBufferMemory2)

static VkDeviceAddress GetBufferDeviceAddress(VkDevice handle, const VkBufferDeviceAddressInfo *info)
{
    Device *device = device_of(handle);
    VkDeviceAddress address =
        (EITHER(device, GetBufferDeviceAddress, KHR) ?: device->next.GetBufferDeviceAddressEXT)(handle, info);
    Buffer *buffer = buffer_of(device, info->buffer);
    if (buffer && !buffer->address) {
        pthread_mutex_lock(&device->own->lock);
        if (!buffer->address)
            PUSH(device->own->addressed, buffer);
        buffer->address = address;
        pthread_mutex_unlock(&device->own->lock);
    }
    return address;
}
HOOK(GetBufferDeviceAddress)
HOOK_AS(GetBufferDeviceAddressKHR, GetBufferDeviceAddress)
HOOK_AS(GetBufferDeviceAddressEXT, GetBufferDeviceAddress)
