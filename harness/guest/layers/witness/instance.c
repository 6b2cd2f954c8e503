/* Instances. The validation layer lies below the witness, which hears its errors through a debug messenger. */
#include "witness.h"

#include <dlfcn.h>
#include <link.h>

static VkBool32 hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                     const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity, (void)types, (void)user;
    const char *rule = data->pMessageIdName ?: "";
    bool hazard = getenv("HARNESS_HAZARDS") && strstr(rule, "SYNC-HAZARD-") == rule;
    send_event(hazard ? "Hazard" : "Misuse", NULL, "\"rule\":\"%s\",\"message\":\"%s\"", JSON(rule),
               JSON(data->pMessage));
    return VK_FALSE;
}

static const VkDebugUtilsMessengerCreateInfoEXT MESSENGER = {
    VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
    .pfnUserCallback = hear,
};

/* By the name of its file, since some builds have no soname. */
static int is_validation(struct dl_phdr_info *library, size_t size, void *path)
{
    (void)size;
    *(const char **)path = library->dlpi_name;
    return strstr(library->dlpi_name, "/libVkLayer_khronos_validation.so") != NULL;
}

/* A messenger in the chain hears what is wrong with the making and the destruction of the instance itself. */
static VkResult create_heard(VkInstanceCreateInfo info, const VkAllocationCallbacks *memory, VkInstance *out)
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
    VkResult result = chain_instance(&info, memory, out);
    free(names);
    return result;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *memory, VkInstance *out)
{
    /* The loader passes over a layer that is missing, so the validation layer's presence is evidence too. */
    const char *path;
    int validating = dl_iterate_phdr(is_validation, &path);
    if (validating) /* It is kept from destroying its globals, which each new copy of it would then leak. */
        dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    PFN_vkGetInstanceProcAddr driver = driver_of_instance(info);
    VkResult result = validating ? create_heard(*info, memory, out) : chain_instance(info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    Instance *instance = instance_of(*out);
    InstanceOwn *own = instance->own = allocate(NULL, sizeof *own);
    own->driver_memory = (PFN_vkGetPhysicalDeviceMemoryProperties)driver(*out, "vkGetPhysicalDeviceMemoryProperties");
    VkDebugUtilsMessengerEXT messenger;
    if (validating && instance->next.CreateDebugUtilsMessengerEXT &&
        instance->next.CreateDebugUtilsMessengerEXT(*out, &MESSENGER, NULL, &messenger) == VK_SUCCESS)
        own->messenger = messenger;
    send_event("InstanceMade", NULL, "\"validated\":%s", own->messenger ? "true" : "false");
    return result;
}
HOOK(CreateInstance)

static void DestroyInstance(VkInstance handle, const VkAllocationCallbacks *memory)
{
    Instance *instance = instance_of(handle);
    InstanceOwn *own = instance->own;
    if (own->messenger)
        instance->next.DestroyDebugUtilsMessengerEXT(handle, own->messenger, NULL);
    free(own);
    instance->next.DestroyInstance(handle, memory);
}
HOOK(DestroyInstance)
