// The usual work of a case: "next" adds one to 128 words. In the broken form the input's range is one word short.
#include <corpus/cases.h>
#include <corpus/draw.h>

#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define EXTENSIONS(...) (const char *[]){__VA_ARGS__, NULL}
#define EXTENDED(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu).device, #name))

typedef struct {
    Gpu gpu;
    Buffer x, y;
    VkDescriptorBufferInfo ranges[2];
    VkCommandBuffer commands;
} Job;

static inline Job start(bool bug, const void *features, const char *const *extensions)
{
    Job job = {open_gpu(features, extensions)};
    job.x = make_words(&job.gpu, 128, 0, 1);
    job.y = make_words(&job.gpu, 128, 0, 0);
    job.ranges[0] = (VkDescriptorBufferInfo){job.x.handle, 0, 4 * (128 - bug)};
    job.ranges[1] = whole(job.y);
    job.commands = begin(&job.gpu);
    return job;
}

static inline bool end(Job job)
{
    finish(&job.gpu, job.commands);
    return WORDS_ARE(job.y.mapped, 128, i + 1);
}
