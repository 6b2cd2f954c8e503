/* Devices, and which checks are on. */
#include "checker.h"

static bool is_listed(const char *list, const char *name, size_t length)
{
    for (const char *at = list; at && *at; at += *at == ',') {
        size_t own = strcspn(at, ",");
        if (own == length && !strncmp(at, name, length))
            return true;
        at += own;
    }
    return false;
}

bool is_on(const char *check) { return is_listed(getenv("HARNESS_CHECKS"), check, strlen(check)); }

void say_unchecked(const Shader *shader, const char *checks, const char *reason)
{
    const char *variation = getenv("HARNESS_VARIATION"), *on = variation ? variation : getenv("HARNESS_CHECKS");
    for (const char *at = on; at && *at && *at != ':'; at += *at == ',') {
        int length = strcspn(at, ",:");
        if (!checks || is_listed(checks, at, length))
            send_event("NotChecked", shader, "\"check\":\"%.*s\",\"reason\":\"%s\"", length, at, JSON(reason));
        at += length;
    }
}

bool can_check(VkPhysicalDevice physical)
{
    VkPhysicalDeviceProperties properties;
    instance_of(physical)->next.GetPhysicalDeviceProperties(physical, &properties);
    return is_software(&properties);
}

static uint32_t vendor_of(VkPhysicalDevice physical)
{
    VkPhysicalDeviceProperties properties;
    instance_of(physical)->next.GetPhysicalDeviceProperties(physical, &properties);
    return properties.vendorID;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *memory, VkDevice *out)
{
    bool checkable = can_check(physical);
    LIST(const char *) names = {0};
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        PUSH(names, info->ppEnabledExtensionNames[i]);
    if (checkable)
        PUSH(names, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    VkDeviceCreateInfo extended = *info;
    VkPhysicalDevicePipelineRobustnessFeatures robustness;
    bool contained = checkable && is_on("bounds") && vendor_of(physical) == VENDOR_GOOGLE;
    if (contained) {
        PUSH(names, VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME);
        contain_device(&extended, &robustness);
    }
    extended.enabledExtensionCount = names.length;
    extended.ppEnabledExtensionNames = names.items;
    VkResult result = chain_device(physical, &extended, memory, out);
    free(names.items);
    if (result != VK_SUCCESS)
        return result;
    Device *device = device_of(*out);
    struct Own *own = device->own = allocate(NULL, sizeof *own);
    pthread_mutex_init(&own->lock, NULL);
    own->incoherent = offers_incoherent(physical);
    if (checkable && (own->trace = trace_new(device))) {
        own->queue = queue_new();
        own->order = order_new();
        own->races = is_on("races");
        own->uninitialized = is_on("uninitialized");
        own->bounds = is_on("bounds");
        own->sync = is_on("sync");
        own->robust = is_robust(info);
        own->contained = contained;
        send_event("LayerActive", NULL, "\"layer\":\"checker\"");
    }
    return result;
}
HOOK(CreateDevice)

static void DestroyDevice(VkDevice handle, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    struct Own *own = device->own;
    if (own->trace) {
        queue_free(device);
        trace_free(device, own->trace);
        memory_free_all(device);
        order_free(own->order);
    }
    pipelines_free_all(device);
    sets_free_all(device);
    races_free(own->races_state);
    free(own->addressed.items);
    free(own->submitted.items);
    free(own->drawn.items);
    free(own);
    device->next.DestroyDevice(handle, memory);
}
HOOK(DestroyDevice)
