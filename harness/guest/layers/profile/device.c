/* Instances and devices, and what a program is refused when it makes one. */
#include "profile.h"

#include <stdarg.h>

void report_refusal(const char *variable, const char *format, ...)
{
    char message[MOST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    send_event("Found", NULL, "\"check\":\"limits\",\"tentative\":true,\"variable\":\"%s\",\"message\":\"%s\"",
               JSON(variable), JSON(message));
}

/* The loader refuses an extension before any layer is called, and only its message tells of that. */
static VkBool32 hear_loader(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                            const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity, (void)types, (void)user;
    char name[MOST_NAME];
    const char *words = data->pMessage ? strstr(data->pMessage, "Device extension VK_") : NULL;
    if (words && sscanf(words, "Device extension %255s", name) == 1 && !offers_extension(name))
        report_refusal(name, "vkCreateDevice: the program asks for the extension %s, which the device lacks", name);
    return VK_FALSE;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *memory, VkInstance *out)
{
    static const VkDebugUtilsMessengerCreateInfoEXT MESSENGER = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
        .pfnUserCallback = hear_loader,
    };
    VkResult result = chain_instance(info, memory, out);
    Instance *instance = result == VK_SUCCESS && rules()->lists_extensions ? instance_of(*out) : NULL;
    VkDebugUtilsMessengerEXT messenger;
    for (uint32_t i = 0; instance && !instance->own && i < info->enabledExtensionCount; i++)
        if (!strcmp(info->ppEnabledExtensionNames[i], VK_EXT_DEBUG_UTILS_EXTENSION_NAME) &&
            instance->next.CreateDebugUtilsMessengerEXT(*out, &MESSENGER, NULL, &messenger) == VK_SUCCESS)
            instance->own = messenger;
    return result;
}
HOOK(CreateInstance)

static void DestroyInstance(VkInstance handle, const VkAllocationCallbacks *memory)
{
    Instance *instance = instance_of(handle);
    if (instance->own)
        instance->next.DestroyDebugUtilsMessengerEXT(handle, instance->own, NULL);
    instance->next.DestroyInstance(handle, memory);
}
HOOK(DestroyInstance)

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *memory, VkDevice *out)
{
    const char *lacking = hidden_feature(info);
    if (lacking) {
        report_refusal(lacking, "vkCreateDevice: the program asks for the feature %s, which the device lacks", lacking);
        return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    VkResult result = chain_device(physical, info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    struct Own *own = device_of(*out)->own = allocate(NULL, sizeof *own);
    VkPhysicalDeviceLimits limits = shown_limits(physical);
    own->heaps = heaps_of(physical);
    own->buffer_alignment = MAX(limits.minTexelBufferOffsetAlignment,
                                MAX(limits.minUniformBufferOffsetAlignment, limits.minStorageBufferOffsetAlignment));
    if (rules()->whole)
        send_event("LayerActive", NULL, "\"layer\":\"profile\"");
    return result;
}
HOOK(CreateDevice)

static void DestroyDevice(VkDevice handle, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    memory_forget(device);
    free(device->own);
    device->next.DestroyDevice(handle, memory);
}
HOOK(DestroyDevice)
