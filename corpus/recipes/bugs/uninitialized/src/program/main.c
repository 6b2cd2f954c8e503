// Device memory that nothing wrote. A software driver hands it out full of zeros.
#include <corpus/cases.h>

#define ON_DEVICE VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT

// Adds to a total that was never cleared.
static bool accumulate(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    Buffer x = make_words(&gpu, 256, 1, 3), total = make_buffer(&gpu, 4 * 256, COHERENT, 0);
    if (!bug)
        memset(total.mapped, 0, total.size);
    Kernel kernel = make_kernel(&gpu, "accumulate", 2);
    VkCommandBuffer commands = begin(&gpu);
    dispatch(commands, kernel, SET(&gpu, kernel, whole(x), whole(total)), 4);
    finish(&gpu, commands);
    return WORDS_ARE(total.mapped, 256, 1 + 3 * i);
}

// One shader writes rows of 15 halves with a stride of 16, and the next one reads the padding too.
static bool row_padding(bool bug)
{
    Gpu gpu = open_gpu(INFO(VkPhysicalDeviceVulkan11Features, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                            .storageBuffer16BitAccess = true), NULL);
    Buffer rows = make_buffer(&gpu, 64 * 16 * 2, ON_DEVICE, 0), y = make_words(&gpu, 64, 1, 0);
    Kernel narrow = make_kernel(&gpu, "narrow", 1), sum = make_kernel(&gpu, "row-padding", 2);
    VkCommandBuffer commands = begin(&gpu);
    push(commands, narrow, &(uint32_t){bug ? 15 : 16}, 4);
    dispatch(commands, narrow, SET(&gpu, narrow, whole(rows)), 64);
    full_barrier(commands);
    dispatch(commands, sum, SET(&gpu, sum, whole(rows), whole(y)), 1);
    finish(&gpu, commands);
    return WORDS_ARE(y.mapped, 64, 15 * i);
}

// The size of a copy is given in elements instead of bytes. What it leaves out happens to be zeros.
static bool short_upload(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    Buffer staging = make_words(&gpu, 256, 0, 0), y = make_words(&gpu, 256, 0, 0);
    Buffer bias = make_buffer(&gpu, 4 * 256, ON_DEVICE, 0);
    ((uint32_t *)staging.mapped)[3] = 100;
    Kernel kernel = make_kernel(&gpu, "short-upload", 2);
    VkCommandBuffer commands = begin(&gpu);
    vkCmdCopyBuffer(commands, staging.handle, bias.handle, 1, &(VkBufferCopy){.size = bug ? 256 : 4 * 256});
    full_barrier(commands);
    dispatch(commands, kernel, SET(&gpu, kernel, whole(bias), whole(y)), 4);
    finish(&gpu, commands);
    return WORDS_ARE(y.mapped, 256, i == 3 ? 103 : i);
}

// The counter of a list is never reset.
static bool append(bool bug)
{
    Gpu gpu = open_gpu(INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                            .bufferDeviceAddress = true), NULL);
    Buffer counter = make_buffer(&gpu, 16, ON_DEVICE, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    Buffer list = make_words(&gpu, 128, 0, 0);
    VkDeviceAddress address = address_of(&gpu, counter);
    Kernel kernel = make_kernel(&gpu, "append", 1);
    VkCommandBuffer commands = begin(&gpu);
    if (!bug) {
        vkCmdFillBuffer(commands, counter.handle, 0, 4, 0);
        full_barrier(commands);
    }
    push(commands, kernel, &address, sizeof address);
    dispatch(commands, kernel, SET(&gpu, kernel, whole(list)), 1);
    finish(&gpu, commands);
    return WORDS_ARE(list.mapped, 128, i < 64 ? 7 : 0);
}

MAIN({"accumulate", accumulate}, {"row-padding", row_padding}, {"short-upload", short_upload}, {"append", append})
