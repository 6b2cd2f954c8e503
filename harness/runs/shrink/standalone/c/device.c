#define COUNT(array) (sizeof(array) / sizeof *(array))

static VkInstance instance;
static VkPhysicalDevice physical;
static VkPhysicalDeviceProperties properties;
static VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
static const char *extensions[32];
static uint32_t extension_count;
static VkDevice device;
static VkQueue queue;
static VkCommandBuffer commands;
static int status_on_error = 2;

#define CHECK(call) check(call, #call)
static void check(VkResult result, const char *call)
{
    if (result < 0) {
        printf("VkResult %d from %s\n", result, call);
        exit(result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ? 2 : status_on_error);
    }
}

static void need(int present, const char *what)
{
    if (!present) {
        printf("Cannot run: the device lacks %s.\n", what);
        exit(2);
    }
}

static void query_properties(void *structure)
{
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = structure};
    vkGetPhysicalDeviceProperties2(physical, &all);
}

// `wanted` is a device's number, a part of its name, or NULL for the first.
static void choose_device(const char *wanted, uint32_t version)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = version};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkResult result = vkCreateInstance(&info, NULL, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        puts("Cannot run: the Vulkan loader finds no driver.");
    check(result, "vkCreateInstance");
    VkPhysicalDevice all[32];
    uint32_t count = COUNT(all);
    CHECK(vkEnumeratePhysicalDevices(instance, &count, all));
    for (uint32_t i = 0; i < count; i++) {
        vkGetPhysicalDeviceProperties(all[i], &properties);
        char *rest = NULL;
        unsigned long number = wanted ? strtoul(wanted, &rest, 10) : 0;
        if (!physical && (rest && *rest ? strstr(properties.deviceName, wanted) != NULL : number == i))
            physical = all[i];
        printf("%c device %u: %s\n", physical == all[i] ? '*' : ' ', i, properties.deviceName);
    }
    if (!physical) {
        puts("Cannot run: there is no such device. The one argument is a device's number, or a part of its name.");
        exit(2);
    }
    vkGetPhysicalDeviceProperties(physical, &properties);
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    uint32_t api = properties.apiVersion;
    if (api >= VK_API_VERSION_1_2)
        query_properties(&driver);
    printf("Driver: %s %s (0x%x), Vulkan %u.%u.%u\n", driver.driverName, driver.driverInfo, properties.driverVersion,
           VK_API_VERSION_MAJOR(api), VK_API_VERSION_MINOR(api), VK_API_VERSION_PATCH(api));
}

static void need_extension(const char *name)
{
    static VkExtensionProperties all[1024];
    uint32_t count = COUNT(all), i = 0;
    CHECK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, all));
    while (i < count && strcmp(all[i].extensionName, name))
        i++;
    need(i < count && extension_count < COUNT(extensions), name);
    extensions[extension_count++] = name;
}

// Turns on one member of a structure of features if the device has it, and says whether it has.
#define ENABLE(structure, member) enable(&(structure), sizeof(structure), &(structure).member)
static int enable(void *structure, size_t size, VkBool32 *member)
{
    VkBaseOutStructure *offered = calloc(1, size);
    memcpy(offered, structure, sizeof(VkStructureType));
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = offered};
    vkGetPhysicalDeviceFeatures2(physical, structure == &features ? (void *)offered : &all);
    memcpy(member, (char *)offered + ((char *)member - (char *)structure), sizeof *member);
    free(offered);
    return *member;
}

static int has_subgroup_operations(VkSubgroupFeatureFlags wanted)
{
    VkPhysicalDeviceSubgroupProperties found = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    query_properties(&found);
    return (found.supportedOperations & wanted) == wanted;
}

static int has_subgroup_size(uint32_t size)
{
    VkPhysicalDeviceVulkan13Properties found = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    query_properties(&found);
    return found.minSubgroupSize <= size && size <= found.maxSubgroupSize &&
           found.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
}

static int subgroups_divide(uint32_t width)
{
    VkPhysicalDeviceSubgroupProperties found = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    query_properties(&found);
    return width % found.subgroupSize == 0;
}

static VkPhysicalDeviceVulkan12Properties float_controls(void)
{
    VkPhysicalDeviceVulkan12Properties found = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    query_properties(&found);
    return found;
}

// `use` is 'A', 'B', or 'C' for an accumulator.
static int has_matrix(char use, uint32_t rows, uint32_t columns, VkComponentTypeKHR type)
{
    PFN_vkVoidFunction list = vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    VkCooperativeMatrixPropertiesKHR all[256];
    uint32_t count = COUNT(all);
    for (uint32_t i = 0; i < count; i++)
        all[i] = (VkCooperativeMatrixPropertiesKHR){.sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
    CHECK(((PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)list)(physical, &count, all));
    for (const VkCooperativeMatrixPropertiesKHR *it = all; it < all + count; it++)
        if (it->scope == VK_SCOPE_SUBGROUP_KHR && rows == (use == 'B' ? it->KSize : it->MSize) &&
            columns == (use == 'A' ? it->KSize : it->NSize) &&
            (use == 'C' ? type == it->CType || type == it->ResultType : type == (use == 'A' ? it->AType : it->BType)))
            return 1;
    return 0;
}

static void begin_commands(void)
{
    CHECK(vkBeginCommandBuffer(commands,
                               &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
}

static void create_device(void)
{
    VkQueueFamilyProperties families[32];
    uint32_t count = COUNT(families), family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        family++;
    need(family < count, "a compute queue");
    VkDeviceQueueCreateInfo queues = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queues,
                               .enabledExtensionCount = extension_count,
                               .ppEnabledExtensionNames = extensions};
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
    vkGetDeviceQueue(device, family, 0, &queue);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandBufferCount = 1};
    CHECK(vkCreateCommandPool(device, &pool, NULL, &one.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &one, &commands));
    begin_commands();
}

// Runs what has been recorded, and makes its writes visible to the host and to all later commands.
static void submit(void)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(commands));
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    begin_commands();
}
