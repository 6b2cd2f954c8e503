/* Memory and buffers. The drivers that are recorded keep an allocation in one place, whether it is mapped or not. */
#include "recorder.h"

typedef struct {
    uint64_t number;
    const char *start;
    VkDeviceSize size;
} Memory;

typedef struct {
    Span span;
    VkDeviceAddress address; /* 0 until the program has asked for it */
    bool sparse;
} Buffer;

static VkResult AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *callbacks, VkDeviceMemory *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.AllocateMemory(handle, info, callbacks, out);
    void *start;
    if (result == VK_SUCCESS && device->own->stops &&
        device->next.MapMemory(handle, *out, 0, VK_WHOLE_SIZE, 0, &start) == VK_SUCCESS) {
        device->next.UnmapMemory(handle, *out);
        Memory memory = {journal_number(), start, info->allocationSize};
        KEEP(DEVICE_MEMORY, *out, memory);
    }
    return result;
}
HOOK(AllocateMemory)
FORGET_ON(FreeMemory, DeviceMemory, DEVICE_MEMORY)

const char *span_bytes(Device *device, Span span)
{
    const Memory *memory = KEPT(DEVICE_MEMORY, span.memory);
    bool inside = memory && span.offset <= memory->size && span.size <= memory->size - span.offset;
    return inside ? memory->start + span.offset : NULL;
}

const char *span_save(Device *device, Span span, Blob blob)
{
    const char *bytes = span_bytes(device, span);
    return bytes ? blob_save_again(device, bytes, bytes, span.size, blob) : NULL;
}

static VkResult CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info, const VkAllocationCallbacks *memory,
                             VkBuffer *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateBuffer(handle, info, memory, out);
    Buffer buffer = {.span.size = info->size, .sparse = info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT};
    if (result == VK_SUCCESS)
        KEEP(BUFFER, *out, buffer);
    return result;
}
HOOK(CreateBuffer)

static void DestroyBuffer(VkDevice handle, VkBuffer destroyed, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    struct Own *own = device->own;
    pthread_mutex_lock(&own->lock);
    Buffer *buffer = table_set(VK_OBJECT_TYPE_BUFFER, device, ID(destroyed), NULL);
    for (size_t i = own->addressed.length; buffer && buffer->address && i--;)
        if (own->addressed.items[i] == destroyed) {
            VkBuffer *place = &own->addressed.items[i];
            memmove(place, place + 1, (--own->addressed.length - i) * sizeof *place);
            break;
        }
    pthread_mutex_unlock(&own->lock);
    free(buffer);
    device->next.DestroyBuffer(handle, destroyed, memory);
}
HOOK(DestroyBuffer)

static void note_memory(Device *device, VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset)
{
    pthread_mutex_lock(&device->own->lock);
    Buffer *buffer = KEPT(BUFFER, handle);
    if (buffer)
        buffer->span = (Span){memory, offset, buffer->span.size};
    pthread_mutex_unlock(&device->own->lock);
}
BIND_HOOKS(Buffer, buffer, note_memory)

static VkDeviceAddress GetBufferDeviceAddress(VkDevice handle, const VkBufferDeviceAddressInfo *info)
{
    Device *device = device_of(handle);
    PFN_vkGetBufferDeviceAddress next = EITHER(device, GetBufferDeviceAddress, KHR);
    VkDeviceAddress address = (next ?: device->next.GetBufferDeviceAddressEXT)(handle, info);
    pthread_mutex_lock(&device->own->lock);
    Buffer *buffer = KEPT(BUFFER, info->buffer);
    if (buffer && !buffer->address && (buffer->address = address))
        PUSH(device->own->addressed, info->buffer);
    pthread_mutex_unlock(&device->own->lock);
    return address;
}
HOOK(GetBufferDeviceAddress)
HOOK_AS(GetBufferDeviceAddressKHR, GetBufferDeviceAddress)
HOOK_AS(GetBufferDeviceAddressEXT, GetBufferDeviceAddress)

static VkResult CreateBufferView(VkDevice handle, const VkBufferViewCreateInfo *info,
                                 const VkAllocationCallbacks *memory, VkBufferView *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateBufferView(handle, info, memory, out);
    if (result == VK_SUCCESS)
        KEEP(BUFFER_VIEW, *out, *info);
    return result;
}
HOOK(CreateBufferView)
FORGET_ON(DestroyBufferView, BufferView, BUFFER_VIEW)

Span buffer_span(Device *device, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size)
{
    const Buffer *buffer = KEPT(BUFFER, handle);
    if (!buffer || offset >= buffer->span.size)
        return (Span){0};
    return (Span){buffer->span.memory, buffer->span.offset + offset, MIN(size, buffer->span.size - offset)};
}

/* It leaves the object open for more members. The size is cut to a multiple of `unit`. */
static bool print_range(Device *device, const char *lead, VkDescriptorBufferInfo info, size_t unit)
{
    const Buffer *buffer = KEPT(BUFFER, info.buffer);
    Span span = buffer_span(device, info.buffer, info.offset, info.range);
    span.size -= span.size % unit;
    if (buffer && buffer->sparse)
        entry_problem(device, "it binds a sparse buffer, which is not captured");
    Blob blob;
    if (!entry_save(device, (Region){.span = span}, blob))
        return false;
    fprintf(device->own->entry.text,
            "%s{\"memory\":%" PRIu64 ",\"offset\":%" PRIu64 ",\"size\":%" PRIu64 ",\"before\":\"%s\"", lead,
            ((const Memory *)KEPT(DEVICE_MEMORY, span.memory))->number, span.offset, span.size, blob);
    return true;
}

bool print_buffer(Device *device, const char *lead, VkDescriptorBufferInfo info)
{
    bool printed = print_range(device, lead, info, 1);
    if (printed)
        fputc('}', device->own->entry.text);
    return printed;
}

bool print_texel_buffer(Device *device, const char *lead, VkBufferView handle)
{
    const VkBufferViewCreateInfo *view = KEPT(BUFFER_VIEW, handle);
    bool printed = view && print_range(device, lead, (VkDescriptorBufferInfo){view->buffer, view->offset, view->range},
                                       texel_size(view->format) ?: 1);
    if (printed)
        fprintf(device->own->entry.text, ",\"format\":\"%s\"}", format_name(view->format));
    return printed;
}

void print_addressed(Device *device)
{
    const char *lead = "";
    EACH(handle, device->own->addressed)
        if (print_range(device, lead, (VkDescriptorBufferInfo){*handle, 0, VK_WHOLE_SIZE}, 1)) {
            const Buffer *buffer = KEPT(BUFFER, *handle);
            fprintf(device->own->entry.text, ",\"address\":%" PRIu64 "}", buffer->address);
            lead = ",";
        }
}
