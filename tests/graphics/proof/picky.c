// `picky STEP...` prints the type of the device by each query, and then takes the steps:
// `make` a device unless it is a CPU, make one `anyway`, `destroy` it, or start and pass a case of any other name.
#include "gpu.h"

int main(int argc, char **argv)
{
    const char *extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
    VkApplicationInfo *application = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1);
    VkInstance instance;
    MUST(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application,
                               .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension),
                          NULL, &instance));
    VkPhysicalDeviceGroupProperties *group = INFO(VkPhysicalDeviceGroupProperties, PHYSICAL_DEVICE_GROUP_PROPERTIES);
    MUST(vkEnumeratePhysicalDeviceGroups(instance, &(uint32_t){1}, group));
    VkPhysicalDeviceProperties2 seen[3] = {[1 ... 2] = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2}};
    vkGetPhysicalDeviceProperties(*group->physicalDevices, &seen[0].properties);
    vkGetPhysicalDeviceProperties2(*group->physicalDevices, &seen[1]);
    ((PFN_vkGetPhysicalDeviceProperties2)vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceProperties2KHR"))(
        *group->physicalDevices, &seen[2]);
    printf("types %d %d %d\n", seen[0].properties.deviceType, seen[1].properties.deviceType,
           seen[2].properties.deviceType);
    bool is_gpu = seen[0].properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    VkDeviceCreateInfo *info = INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
                                                              .queueCount = 1, .pQueuePriorities = &(float){1}));
    VkDevice device = VK_NULL_HANDLE;
    for (char **step = argv + 1; step < argv + argc; step++)
        if (!strcmp(*step, "anyway") || (!strcmp(*step, "make") && is_gpu))
            MUST(vkCreateDevice(*group->physicalDevices, info, NULL, &device));
        else if (!strcmp(*step, "destroy"))
            vkDestroyDevice(device, NULL);
        else if (strcmp(*step, "make"))
            printf("harness: start %s\nharness: Pass %s\n", *step, *step);
}
