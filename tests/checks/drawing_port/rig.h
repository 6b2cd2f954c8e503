#include <corpus/cases.h>
#include <corpus/draw.h>

#define STAGE(name) VK_PIPELINE_STAGE_##name##_BIT
#define ACCESS(name) VK_ACCESS_##name##_BIT
#define CLEAR VK_ATTACHMENT_LOAD_OP_CLEAR
#define EXTENSIONS(...) ((const char *[]){__VA_ARGS__, NULL})

enum { N = SIDE * SIDE };

// `words` holds zeros, and is bound for draws and dispatches at binding 0, and as a uniform buffer at binding 1.
typedef struct {
    Gpu gpu;
    Kernel kernel;
    Buffer words;
    VkDescriptorSet set;
    Image image;
    VkCommandBuffer commands;
} Rig;

static inline Rig make_rig(void *more, const char *const *extensions)
{
    void *drawing = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = more,
                         .dynamicRendering = true, .shaderDemoteToHelperInvocation = true, .maintenance4 = true);
    Rig r = {open_gpu(INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = drawing,
                           .features = {.fragmentStoresAndAtomics = true, .vertexPipelineStoresAndAtomics = true}),
                      extensions)};
    VkDescriptorSetLayoutBinding bindings[] = {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL},
                                               {1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_ALL}};
    r.kernel = make_layout(&r.gpu, 2, bindings, 0);
    r.words = make_buffer(&r.gpu, 4 * N + 64, COHERENT,
                          VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                              VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    memset(r.words.mapped, 0, r.words.size);
    r.set = SET(&r.gpu, r.kernel, whole(r.words));
    vkUpdateDescriptorSets(r.gpu.device, 1, INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = r.set,
                           .dstBinding = 1, .descriptorCount = 1, .descriptorType = bindings[1].descriptorType,
                           .pBufferInfo = &(VkDescriptorBufferInfo){r.words.handle, 0, 64}), 0, NULL);
    r.commands = begin(&r.gpu);
    r.image = make_image(&r.gpu, r.commands, TEXTURE);
    bind_for_drawing(r.commands, r.kernel, r.set);
    return r;
}

static inline void say(const Rig *r, uint32_t word) { push(r->commands, r->kernel, &word, sizeof word); }

static inline void use(const Rig *r, const char *vertex, const char *fragment)
{
    vkCmdBindPipeline(r->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      make_drawing(&r->gpu, r->kernel.layout, vertex, fragment));
}

// Word first + i becomes i, for three words.
static inline void count_from(const Rig *r, uint32_t first)
{
    say(r, first);
    dispatch(r->commands, with_pipeline(&r->gpu, r->kernel, make_stage(&r->gpu, "count", VK_SHADER_STAGE_COMPUTE_BIT)),
             r->set, 1);
}

static inline void barrier(const Rig *r, VkPipelineStageFlags from, VkAccessFlags flushed, VkPipelineStageFlags to,
                           VkAccessFlags shown)
{
    VkMemoryBarrier *all = INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = flushed, .dstAccessMask = shown);
    vkCmdPipelineBarrier(r->commands, from, to, 0, 1, all, 0, NULL, 0, NULL);
}

// Ends the rendering, and says whether each pixel has this value.
static inline bool ends_with(const Rig *r, uint32_t value)
{
    vkCmdEndRendering(r->commands);
    const uint32_t *pixels = read_image(&r->gpu, r->commands, r->image).mapped;
    return WORDS_ARE(pixels, N, value);
}
