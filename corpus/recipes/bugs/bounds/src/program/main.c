// Accesses outside a buffer. A software driver drops such a write, and answers such a read with zero.
#include <corpus/cases.h>
#include <corpus/draw.h>

// The shader is told a size that was rounded up to whole workgroups. What follows its range in the pool must survive.
static bool tail(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    Buffer pool = make_words(&gpu, 256, 7, 0);
    Kernel kernel = make_kernel(&gpu, "tail", 1);
    VkCommandBuffer commands = begin(&gpu);
    push(commands, kernel, &(uint32_t){bug ? 128 : 100}, 4);
    dispatch(commands, kernel, SET(&gpu, kernel, {pool.handle, 0, 4 * 100}), 2);
    finish(&gpu, commands);
    return WORDS_ARE(pool.mapped, 256, i < 100 ? 3 * i : 7);
}

// Only robustBufferAccess2 promises zeros beyond a range, and the program forgets to enable it.
static bool zero_padding(bool bug)
{
    void *second = INFO(VkPhysicalDeviceRobustness2FeaturesEXT, PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
                        .robustBufferAccess2 = true);
    void *robust = INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = second,
                        .features.robustBufferAccess = true);
    Gpu gpu = bug ? open_gpu(NULL, NULL) : open_gpu(robust, (const char *[]){"VK_EXT_robustness2", NULL});
    Buffer pool = make_words(&gpu, 256, 1, 1), y = make_words(&gpu, 64, 0, 0);
    Kernel kernel = make_kernel(&gpu, "zero-padding", 2);
    VkCommandBuffer commands = begin(&gpu);
    dispatch(commands, kernel, SET(&gpu, kernel, {pool.handle, 0, 4 * 64}, whole(y)), 1);
    finish(&gpu, commands);
    return WORDS_ARE(y.mapped, 64, i < 63 ? 2 * i + 3 : 64);
}

// A read whose value is never used is harmless with robustBufferAccess, and only then.
static bool prefetch(bool bug)
{
    Gpu gpu = open_gpu(INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .features.robustBufferAccess = !bug),
                       NULL);
    Buffer x = make_words(&gpu, 3 * 64, 0, 1), y = make_words(&gpu, 64, 0, 0);
    Kernel kernel = make_kernel(&gpu, "prefetch", 2);
    VkCommandBuffer commands = begin(&gpu);
    push(commands, kernel, &(uint32_t){3}, 4);
    dispatch(commands, kernel, SET(&gpu, kernel, whole(x), whole(y)), 1);
    finish(&gpu, commands);
    return WORDS_ARE(y.mapped, 64, 3 * i + 192);
}

// A table of n rows needs n + 1 entries.
static bool row_ends(bool bug)
{
    Gpu gpu = open_gpu(INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                            .bufferDeviceAddress = true), NULL);
    uint32_t entries = bug ? 64 : 65;
    Buffer table = make_buffer(&gpu, 4 * entries, COHERENT, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    Buffer y = make_words(&gpu, 64, 0, 0);
    for (uint32_t i = 0; i < entries; i++)
        ((uint32_t *)table.mapped)[i] = i * i;
    struct { VkDeviceAddress table; uint32_t total; } parameters = {address_of(&gpu, table), 64 * 64};
    Kernel kernel = make_kernel(&gpu, "row-ends", 1);
    VkCommandBuffer commands = begin(&gpu);
    push(commands, kernel, &parameters, 12);
    dispatch(commands, kernel, SET(&gpu, kernel, whole(y)), 1);
    finish(&gpu, commands);
    return WORDS_ARE(y.mapped, 64, 2 * i + 1);
}

// The same in a fragment shader.
static bool columns(bool bug)
{
    Gpu gpu = open_gpu(INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = DRAWING,
                            .bufferDeviceAddress = true), NULL);
    uint32_t entries = bug ? SIDE : SIDE + 1;
    Buffer table = make_buffer(&gpu, 4 * entries, COHERENT, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    for (uint32_t i = 0; i < entries; i++)
        ((uint32_t *)table.mapped)[i] = i * i;
    struct { VkDeviceAddress table; uint32_t total; } parameters = {address_of(&gpu, table), SIDE * SIDE};
    Kernel kernel = make_layout(&gpu, 0, NULL, 0);
    VkCommandBuffer commands = begin(&gpu);
    push(commands, kernel, &parameters, 12);
    Buffer pixels = draw(&gpu, commands, make_drawing(&gpu, kernel.layout, "cover", "columns"));
    return WORDS_ARE(pixels.mapped, SIDE * SIDE, 2 * (i % SIDE) + 1);
}

MAIN({"tail", tail}, {"zero-padding", zero_padding}, {"prefetch", prefetch}, {"row-ends", row_ends},
     {"columns", columns})
