/* Instances. The validation layer lies below the witness, which hears its errors through a debug messenger. */
#define _GNU_SOURCE
#include "witness.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static VkBool32 hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                     const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity, (void)types, (void)user;
    report_misuse(data->pMessageIdName, data->pMessage);
    return VK_FALSE;
}

static const VkDebugUtilsMessengerCreateInfoEXT MESSENGER = {
    VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
    .pfnUserCallback = hear,
};

/* The loader passes over a layer that is missing, so the validation layer's presence is evidence too. */
static int validation_is_loaded(void)
{
    void *library = dlopen("libVkLayer_khronos_validation.so", RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library != NULL;
}

/* A messenger in the chain hears what is wrong with the making and the destruction of the instance itself. */
static VkResult create_heard(PFN_vkCreateInstance create, VkInstanceCreateInfo info, const VkAllocationCallbacks *memory,
                             VkInstance *out)
{
    const char **names = allocate(NULL, (info.enabledExtensionCount + 1) * sizeof *names);
    uint32_t count = 0;
    for (uint32_t i = 0; i < info.enabledExtensionCount; i++)
        if (strcmp(info.ppEnabledExtensionNames[i], VK_EXT_DEBUG_UTILS_EXTENSION_NAME))
            names[count++] = info.ppEnabledExtensionNames[i];
    names[count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkDebugUtilsMessengerCreateInfoEXT messenger = MESSENGER;
    messenger.pNext = info.pNext;
    info.pNext = &messenger;
    info.enabledExtensionCount = count;
    info.ppEnabledExtensionNames = names;
    VkResult result = create(&info, memory, out);
    free(names);
    return result;
}

VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *memory, VkInstance *out)
{
    VkLayerInstanceCreateInfo *link = (void *)info;
    do
        link = (void *)find_next(link->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (link->function != VK_LAYER_LINK_INFO);
    PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)next(NULL, "vkCreateInstance");
    int validating = validation_is_loaded();
    VkResult result = validating ? create_heard(create, *info, memory, out) : create(info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    Instance *instance = allocate(NULL, sizeof *instance);
    instance->handle = *out;
    instance->GetInstanceProcAddr = next;
#define LOAD(call) instance->call = (PFN_vk##call)next(*out, "vk" #call);
    INSTANCE_CALLS(LOAD)
    table_set(INSTANCE, FAMILY(*out), 0, instance);
    if (validating && instance->CreateDebugUtilsMessengerEXT &&
        instance->CreateDebugUtilsMessengerEXT(*out, &MESSENGER, NULL, &instance->messenger) != VK_SUCCESS)
        instance->messenger = VK_NULL_HANDLE;
    report_instance(instance->messenger != VK_NULL_HANDLE);
    return result;
}

void DestroyInstance(VkInstance handle, const VkAllocationCallbacks *memory)
{
    Instance *instance = table_get(INSTANCE, FAMILY(handle), 0);
    if (instance->messenger)
        instance->DestroyDebugUtilsMessengerEXT(handle, instance->messenger, NULL);
    instance->DestroyInstance(handle, memory);
}
