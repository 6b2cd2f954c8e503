/* The witness's lower end. The loader hands the first layer the links of the whole chain, and the last link leads to
 * the driver. The witness puts itself into that link, and so sees a few calls as the driver gets them: with the
 * driver's own handles, which the validation layer hides from those above it. */
#include "witness.h"

/* Lower layers use a new device before the witness has it. */
static _Thread_local PFN_vkGetDeviceProcAddr during_creation;

static const VkuDeviceDispatchTable *driver_of(const void *object)
{
    Device *device = device_of(object);
    return device && device->own ? &device->own->driver : NULL;
}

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

/* Flags in the chain replace the others. The program's chain may be constant, so they are changed in a copy. */
static VkResult CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info, const VkAllocationCallbacks *memory,
                             VkBuffer *out)
{
    const VkuDeviceDispatchTable *driver = driver_of(handle);
    if (!driver)
        return ((PFN_vkCreateBuffer)during_creation(handle, "vkCreateBuffer"))(handle, info, memory, out);
    VkBufferCreateInfo changed = *info;
    changed.usage = readable(info->usage);
    BufferLink links[8];
    for (size_t i = 0; i < COUNT(links); i++) {
        const VkBaseOutStructure *next = i ? links[i - 1].base.pNext : info->pNext;
        if (!next || !copy_link(&links[i], next))
            break;
        if (i)
            links[i - 1].base.pNext = &links[i].base;
        changed.pNext = links;
        if (next->sType == VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR)
            links[i].flags.usage = readable(links[i].flags.usage);
    }
    return driver->CreateBuffer(handle, &changed, memory, out);
}

static void CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    Device *device = device_of(handle);
    Commands *commands = commands_of(handle);
    Reading *groups = commands ? commands_read(device, commands, (Argument){buffer, offset, GROUPS}) : NULL;
    if (groups)
        commands_add(device, commands, (Work){commands->bound, 1, .groups = groups});
    device->own->driver.CmdDispatchIndirect(handle, buffer, offset);
}

/* The predicate is not read here: this may be inside a render pass, where nothing can be copied, nor dispatched. */
static void CmdBeginConditionalRenderingEXT(VkCommandBuffer handle, const VkConditionalRenderingBeginInfoEXT *info)
{
    Commands *commands = commands_of(handle);
    bool inverted = info->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;
    if (commands)
        commands->predicate = (Argument){info->buffer, info->offset, inverted ? INVERTED_CONDITION : CONDITION};
    driver_of(handle)->CmdBeginConditionalRenderingEXT(handle, info);
}

static void CmdEndConditionalRenderingEXT(VkCommandBuffer handle)
{
    Commands *commands = commands_of(handle);
    if (commands) {
        commands->predicate = (Argument){0};
        commands->condition = NULL;
    }
    driver_of(handle)->CmdEndConditionalRenderingEXT(handle);
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char *name)
{
#define LOWER(call) \
    { \
        "vk" #call, (PFN_vkVoidFunction)(1 ? call : (PFN_vk##call)0) \
    }
    static const Hook hooks[] = {LOWER(GetDeviceProcAddr), LOWER(CreateBuffer), LOWER(CmdDispatchIndirect),
                                 LOWER(CmdBeginConditionalRenderingEXT), LOWER(CmdEndConditionalRenderingEXT)};
    const VkuDeviceDispatchTable *driver = driver_of(handle);
    PFN_vkVoidFunction function = (driver ? driver->GetDeviceProcAddr : during_creation)(handle, name);
    for (size_t i = 0; function && i < COUNT(hooks); i++)
        if (!strcmp(name, hooks[i].name))
            return hooks[i].function;
    return function;
}

/* What it returns leads to the driver only until vkCreateInstance has returned to the loader. */
PFN_vkGetInstanceProcAddr driver_of_instance(const VkInstanceCreateInfo *info)
{
    const VkLayerInstanceCreateInfo *links = (const void *)info;
    do
        links = find_next(links->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (links->function != VK_LAYER_LINK_INFO);
    const VkLayerInstanceLink *last = links->u.pLayerInfo;
    while (last->pNext)
        last = last->pNext;
    return last->pfnNextGetInstanceProcAddr;
}

VkResult chain_to_driver(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *memory,
                         VkDevice *out, VkuDeviceDispatchTable *driver)
{
    const VkLayerDeviceCreateInfo *links = (const void *)info;
    do
        links = find_next(links->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (links->function != VK_LAYER_LINK_INFO);
    VkLayerDeviceLink *last = links->u.pLayerInfo;
    while (last->pNext)
        last = last->pNext;
    during_creation = last->pfnNextGetDeviceProcAddr;
    last->pfnNextGetDeviceProcAddr = GetDeviceProcAddr;
    VkResult result = chain_device(physical, info, memory, out);
    last->pfnNextGetDeviceProcAddr = during_creation;
    if (result == VK_SUCCESS) {
        vkuInitDeviceDispatchTable(*out, driver, during_creation);
        driver->GetDeviceProcAddr = during_creation;
    }
    return result;
}
