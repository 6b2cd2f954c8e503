// Programs that take a software driver's limits and its one kind of memory for granted.
#include <corpus/cases.h>
#include <corpus/draw.h>

static VkDeviceSize round_up(VkDeviceSize size, VkDeviceSize step) { return (size + step - 1) / step * step; }

static void double_words(Gpu *gpu, VkDescriptorBufferInfo from, VkDescriptorBufferInfo to, uint32_t count)
{
    Kernel kernel = make_kernel(gpu, "double", 2);
    VkCommandBuffer commands = begin(gpu);
    dispatch(commands, kernel, SET(gpu, kernel, from, to), count / 4);
    finish(gpu, commands);
}

// Two tensors lie in one buffer, and the second starts where the first ends.
static bool offset_alignment(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    VkDeviceSize second = bug ? 48 : round_up(48, gpu.properties.limits.minStorageBufferOffsetAlignment);
    Buffer pool = make_words(&gpu, 256, 0, 1);
    double_words(&gpu, (VkDescriptorBufferInfo){pool.handle, 0, 48}, (VkDescriptorBufferInfo){pool.handle, second, 48},
                 12);
    return WORDS_ARE((char *)pool.mapped + second, 12, 2 * i);
}

// The result is read straight from the device's own memory.
static bool mapped_device_memory(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    Buffer x = make_words(&gpu, 64, 0, 1), y = make_buffer(&gpu, 256, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0);
    double_words(&gpu, whole(x), whole(y), 64);
    if (bug) {
        MUST(vkMapMemory(gpu.device, y.memory, 0, VK_WHOLE_SIZE, 0, &y.mapped));
        VkMappedMemoryRange *range =
            INFO(VkMappedMemoryRange, MAPPED_MEMORY_RANGE, .memory = y.memory, .size = VK_WHOLE_SIZE);
        MUST(vkInvalidateMappedMemoryRanges(gpu.device, 1, range));
        return WORDS_ARE(y.mapped, 64, 2 * i);
    }
    Buffer staging = make_buffer(&gpu, 256, COHERENT, 0);
    VkCommandBuffer commands = begin(&gpu);
    vkCmdCopyBuffer(commands, y.handle, staging.handle, 1, &(VkBufferCopy){.size = 256});
    finish(&gpu, commands);
    return WORDS_ARE(staging.mapped, 64, 2 * i);
}

// A flush is rounded to the size of a cache line.
static bool flush_size(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    Buffer x = make_words(&gpu, 256, 0, 1), y = make_buffer(&gpu, 320, COHERENT, 0);
    VkDeviceSize size = round_up(320, bug ? 64 : gpu.properties.limits.nonCoherentAtomSize);
    VkMappedMemoryRange *range = INFO(VkMappedMemoryRange, MAPPED_MEMORY_RANGE, .memory = x.memory, .size = size);
    MUST(vkFlushMappedMemoryRanges(gpu.device, 1, range));
    double_words(&gpu, whole(x), whole(y), 80);
    return WORDS_ARE(y.mapped, 80, 2 * i);
}

// Each of a model's many small tensors has an allocation of its own.
static bool allocation_count(bool bug)
{
    enum { TENSORS = 4100, SIZE = 256 };
    Gpu gpu = open_gpu(NULL, NULL);
    Buffer x = make_words(&gpu, SIZE / 4, 0, 1), last = make_buffer(&gpu, bug ? SIZE : TENSORS * SIZE, COHERENT, 0);
    for (uint32_t i = 1; bug && i < TENSORS; i++)
        last = make_buffer(&gpu, SIZE, COHERENT, 0);
    double_words(&gpu, whole(x), (VkDescriptorBufferInfo){last.handle, last.size - SIZE, SIZE}, SIZE / 4);
    return WORDS_ARE((char *)last.mapped + last.size - SIZE, SIZE / 4, 2 * i);
}

// Each row gets a workgroup of its own. The software drivers say that they take 65535, and run more.
static bool group_count(bool bug)
{
    uint32_t rows = 70000;
    Gpu gpu = open_gpu(NULL, NULL);
    Buffer y = make_words(&gpu, rows, 1, 0);
    Kernel kernel = make_kernel(&gpu, "stride", 1);
    VkDescriptorSet set = SET(&gpu, kernel, whole(y));
    VkCommandBuffer commands = begin(&gpu);
    push(commands, kernel, &rows, sizeof rows);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, 1, bug ? rows : 256, 1);
    finish(&gpu, commands);
    return WORDS_ARE(y.mapped, rows, 2 * i);
}

static bool layers(bool bug)
{
    Gpu gpu = open_gpu(DRAWING, NULL);
    VkDescriptorSetLayoutBinding bindings[] = {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 4, VK_SHADER_STAGE_FRAGMENT_BIT},
                                               {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_FRAGMENT_BIT}};
    Kernel kernel = make_layout(&gpu, 1 + bug, bindings, 0);
    VkDescriptorBufferInfo one = whole(make_words(&gpu, 1, 1, 0)), all[] = {one, one, one, one, one};
    VkCommandBuffer commands = begin(&gpu);
    bind_for_drawing(commands, kernel, make_set(&gpu, kernel, 4 + bug, all));
    VkPipeline pipeline = make_drawing(&gpu, kernel.layout, "cover", bug ? "layers.bug" : "layers.twin");
    Buffer pixels = draw(&gpu, commands, pipeline);
    return WORDS_ARE(pixels.mapped, SIDE * SIDE, 5);
}

static bool lights(bool bug)
{
    Gpu gpu = open_gpu(DRAWING, NULL);
    VkPipeline pipeline = make_drawing(&gpu, make_layout(&gpu, 0, NULL, 0).layout, bug ? "lit.bug" : "lit.twin",
                                       bug ? "lights.bug" : "lights.twin");
    Buffer pixels = draw(&gpu, begin(&gpu), pipeline);
    return WORDS_ARE(pixels.mapped, SIDE * SIDE, 12);
}

MAIN({"offset-alignment", offset_alignment}, {"mapped-device-memory", mapped_device_memory},
     {"flush-size", flush_size}, {"allocation-count", allocation_count}, {"group-count", group_count},
     {"layers", layers}, {"lights", lights})
