// `drawn CASE...` draws and traces in ways that the witness must follow, all on one device. Each draw is of one vertex
// or group, and each trace of one ray. The shaders count their executions, and each case prints what they counted, for
// the witness's word to be compared with.
#include "gpu.h"

#include <signal.h>
#include <stddef.h>
#include <unistd.h>

#define CALL(name) ((PFN_vk##name)vkGetDeviceProcAddr(gpu.device, "vk" #name))
#define GRAPHICS VK_PIPELINE_BIND_POINT_GRAPHICS
#define TRACING VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
#define BIT(shader) (1u << (shader))
#define PLAIN (BIT(VERT) | BIT(FRAG))
#define WORDS(...) words((uint32_t[]){__VA_ARGS__}, sizeof (uint32_t[]){__VA_ARGS__})

enum { VERT, TESC, TESE, GEOM, FRAG, TASK, MESH, RGEN, RCALL, COMP, UNUSED };
static const struct {
    const char *name, *extension;
    VkShaderStageFlagBits stage;
} SHADERS[] = {
    {"point", "vert", VK_SHADER_STAGE_VERTEX_BIT},
    {"control", "tesc", VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
    {"evaluate", "tese", VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
    {"emit", "geom", VK_SHADER_STAGE_GEOMETRY_BIT},
    {"paint", "frag", VK_SHADER_STAGE_FRAGMENT_BIT},
    {"launch", "task", VK_SHADER_STAGE_TASK_BIT_EXT},
    {"dot", "mesh", VK_SHADER_STAGE_MESH_BIT_EXT},
    {"cast", "rgen", VK_SHADER_STAGE_RAYGEN_BIT_KHR},
    {"answer", "rcall", VK_SHADER_STAGE_CALLABLE_BIT_KHR},
    {"work", "comp", VK_SHADER_STAGE_COMPUTE_BIT},
    {"unused", "frag", VK_SHADER_STAGE_FRAGMENT_BIT},
};
static const VkViewport VIEWPORT = {0, 0, 1, 1, 0, 1};
static const VkRect2D AREA = {{0, 0}, {1, 1}};

static Gpu gpu;
static bool rich; // the device has lavapipe's extensions
static Buffer counts;
static Kernel kernel;
static VkDescriptorSet set;

#include "pipelines.h"

#define FEATURES(Name, NAME, ...) \
    next = INFO(VkPhysicalDevice##Name, PHYSICAL_DEVICE_##NAME, .pNext = next, __VA_ARGS__)

static void start(void)
{
    rich = strcmp(getenv("HARNESS_DRIVER"), "swiftshader");
    void *next = NULL;
    FEATURES(MeshShaderFeaturesEXT, MESH_SHADER_FEATURES_EXT, .taskShader = 1, .meshShader = 1);
    FEATURES(MultiDrawFeaturesEXT, MULTI_DRAW_FEATURES_EXT, .multiDraw = 1);
    FEATURES(TransformFeedbackFeaturesEXT, TRANSFORM_FEEDBACK_FEATURES_EXT, .transformFeedback = 1);
    FEATURES(ConditionalRenderingFeaturesEXT, CONDITIONAL_RENDERING_FEATURES_EXT, .conditionalRendering = 1);
    FEATURES(ShaderObjectFeaturesEXT, SHADER_OBJECT_FEATURES_EXT, .shaderObject = 1);
    FEATURES(RayTracingPipelineFeaturesKHR, RAY_TRACING_PIPELINE_FEATURES_KHR, .rayTracingPipeline = 1,
             .rayTracingPipelineTraceRaysIndirect = 1);
    FEATURES(RayTracingMaintenance1FeaturesKHR, RAY_TRACING_MAINTENANCE_1_FEATURES_KHR,
             .rayTracingPipelineTraceRaysIndirect2 = 1);
    next = rich ? next : NULL;
    FEATURES(GraphicsPipelineLibraryFeaturesEXT, GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, .graphicsPipelineLibrary = 1);
    FEATURES(Vulkan12Features, VULKAN_1_2_FEATURES, .drawIndirectCount = rich, .bufferDeviceAddress = 1);
    FEATURES(Vulkan13Features, VULKAN_1_3_FEATURES, .dynamicRendering = 1, .synchronization2 = 1, .maintenance4 = 1);
    FEATURES(Features2, FEATURES_2,
             .features = {.vertexPipelineStoresAndAtomics = 1,
                          .fragmentStoresAndAtomics = 1,
                          .multiDrawIndirect = 1,
                          .geometryShader = rich,
                          .tessellationShader = rich,
                          .shaderTessellationAndGeometryPointSize = rich});
    gpu = open_gpu(next,
                   (const char *[]){"VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library",
                                    rich ? "VK_EXT_mesh_shader" : NULL, "VK_EXT_multi_draw",
                                    "VK_EXT_transform_feedback", "VK_EXT_conditional_rendering", "VK_EXT_shader_object",
                                    "VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure",
                                    "VK_KHR_deferred_host_operations", "VK_KHR_ray_tracing_maintenance1", NULL});
    counts = make_words(&gpu, COUNT(SHADERS), 0, 0);
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL};
    kernel = make_layout(&gpu, 1, &binding, 0);
    set = SET(&gpu, kernel, whole(counts));
}

static Buffer words(const uint32_t *values, size_t size)
{
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    Buffer buffer = make_buffer(&gpu, size, COHERENT, usage | rich * VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
    memcpy(buffer.mapped, values, size);
    return buffer;
}

static VkCommandBuffer bound(VkCommandBuffer commands, VkPipeline pipeline)
{
    if (pipeline)
        vkCmdBindPipeline(commands, GRAPHICS, pipeline);
    vkCmdBindDescriptorSets(commands, GRAPHICS, kernel.layout, 0, 1, &set, 0, NULL);
    vkCmdBindIndexBuffer(commands, WORDS(0).handle, 0, VK_INDEX_TYPE_UINT32);
    return commands;
}

static VkCommandBuffer render(VkCommandBuffer commands, VkRenderingFlags flags)
{
    vkCmdBeginRendering(commands,
                        INFO(VkRenderingInfo, RENDERING_INFO, .flags = flags, .renderArea = AREA, .layerCount = 1));
    return commands;
}

static VkCommandBuffer drawing(VkPipeline pipeline) { return render(bound(begin(&gpu), pipeline), 0); }

static void done(VkCommandBuffer commands)
{
    vkCmdEndRendering(commands);
    finish(&gpu, commands);
}

// Most cases have an idle twin, in which `n` is 0 and nothing runs.
static void direct(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(PLAIN, 0));
    vkCmdDraw(commands, n, 1, 0, 0);
    vkCmdDraw(commands, 1, n, 0, 0);
    vkCmdDrawIndexed(commands, n, 1, 0, 0, 0);
    vkCmdDrawIndexed(commands, 1, n, 0, 0, 0);
    vkCmdBindPipeline(commands, GRAPHICS, pipeline(BIT(VERT) | BIT(UNUSED), 0));
    done(commands);
}

static void indirect(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(PLAIN, 0));
    VkBuffer records = WORDS(9, 0, 1, 0, 0, 0, 9, n, 1, 0, 0, 0, 9, 1, 0, 0, 0, 0, 9, 1, n, 0, 0, 0).handle;
    vkCmdDrawIndirect(commands, records, 4, 4, 24);
    vkCmdDrawIndexedIndirect(commands, records, 4, 3, 24);
    vkCmdDrawIndirect(commands, records, 28, 1, 3); // the stride of a single record does not matter
    vkCmdDrawIndirect(commands, WORDS(1, 1, 0, 0).handle, 0, 0, 16);
    done(commands);
}

// Only the last of very many records does work.
static void long_list(uint32_t n)
{
    static uint32_t records[5000][4];
    records[4999][0] = records[4999][1] = n;
    VkCommandBuffer commands = drawing(pipeline(PLAIN, 0));
    vkCmdDrawIndirect(commands, words(*records, sizeof records).handle, 0, 5000, 16);
    done(commands);
}

// The device writes the arguments before each pass, and others after it.
static void rewritten(uint32_t n)
{
    VkBuffer record = WORDS(!n, 1, 0, 0).handle;
    VkCommandBuffer commands = bound(begin(&gpu), pipeline(PLAIN, 0));
    for (int i = 0; i < 3; i++) {
        vkCmdFillBuffer(commands, record, 0, 4, n && i != 1);
        full_barrier(commands);
        vkCmdDrawIndirect(render(commands, 0), record, 0, 1, 0);
        vkCmdEndRendering(commands);
        full_barrier(commands);
    }
    vkCmdFillBuffer(commands, record, 0, 4, !n);
    finish(&gpu, commands);
}

static void resubmitted(uint32_t n)
{
    Buffer record = WORDS(0, 1, 0, 0);
    VkCommandBuffer commands = drawing(pipeline(PLAIN, 0));
    vkCmdDrawIndirect(commands, record.handle, 0, 1, 0);
    done(commands);
    for (int i = 0; i < 5; i++) {
        *(uint32_t *)record.mapped = n && i % 2 == 0;
        VkSubmitInfo *info = INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands);
        MUST(vkQueueSubmit(gpu.queue, 1, info, VK_NULL_HANDLE));
        MUST(vkQueueWaitIdle(gpu.queue));
    }
}

static VkCommandBuffer secondary(VkCommandBufferUsageFlags flags, VkCommandBufferInheritanceInfo *inherited)
{
    VkCommandBuffer commands;
    MUST(vkAllocateCommandBuffers(gpu.device,
                                  INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = gpu.command_pool, .level = VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                       .commandBufferCount = 1),
                                  &commands));
    MUST(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = flags,
                                             .pInheritanceInfo = inherited)));
    return commands;
}

// One secondary runs in two passes of the older kind, and finds other arguments in the second.
static void secondaries(uint32_t n)
{
    VkRenderPass pass;
    VkFramebuffer frame;
    MUST(vkCreateRenderPass(gpu.device,
                            INFO(VkRenderPassCreateInfo, RENDER_PASS_CREATE_INFO, .subpassCount = 1,
                                 .pSubpasses = &(VkSubpassDescription){0}),
                            NULL, &pass));
    MUST(vkCreateFramebuffer(gpu.device,
                             INFO(VkFramebufferCreateInfo, FRAMEBUFFER_CREATE_INFO, .renderPass = pass, .width = 1,
                                  .height = 1, .layers = 1),
                             NULL, &frame));
    VkBuffer record = WORDS(n, 1, 0, 0).handle;
    VkCommandBuffer inner =
        secondary(VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT | VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                  INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO, .renderPass = pass));
    vkCmdDrawIndirect(bound(inner, described(PLAIN, 0, pass, NULL)), record, 0, 1, 0);
    vkCmdDraw(inner, n, 1, 0, 0);
    MUST(vkEndCommandBuffer(inner));
    VkCommandBuffer commands = begin(&gpu);
    for (int i = 0; i < 2; i++) {
        vkCmdBeginRenderPass(commands,
                             INFO(VkRenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, .renderPass = pass,
                                  .framebuffer = frame, .renderArea = AREA),
                             VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
        vkCmdExecuteCommands(commands, 1, &inner);
        i ? vkCmdEndRenderPass(commands) : vkCmdEndRenderPass2(commands, INFO(VkSubpassEndInfo, SUBPASS_END_INFO));
        full_barrier(commands);
        vkCmdFillBuffer(commands, record, 0, 4, 0);
        full_barrier(commands);
    }
    finish(&gpu, commands);
}

// One pass runs through three command buffers, the first of which draws in a secondary.
static void suspended(uint32_t n)
{
    const VkRenderingFlags suspending = VK_RENDERING_SUSPENDING_BIT, resuming = VK_RENDERING_RESUMING_BIT;
    VkPipeline plain = pipeline(PLAIN, 0);
    VkBuffer record = WORDS(n, 1, 0, 0).handle;
    VkCommandBuffer inner = secondary(0, INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO));
    VkCommandBuffer all[] = {begin(&gpu), begin(&gpu), begin(&gpu)}, drawn[] = {inner, all[1], all[2]};
    VkCommandBufferSubmitInfo infos[3];
    for (int i = 0; i < 3; i++) {
        render(bound(drawn[i], plain), (i < 2) * suspending | (i > 0) * resuming);
        vkCmdDrawIndirect(drawn[i], record, 0, 1, 0);
        vkCmdEndRendering(drawn[i]);
        infos[i] = *INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = all[i]);
    }
    MUST(vkEndCommandBuffer(inner));
    vkCmdExecuteCommands(all[0], 1, &inner);
    full_barrier(all[2]);
    for (int i = 0; i < 3; i++)
        MUST(vkEndCommandBuffer(all[i]));
    VkSubmitInfo *first = INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 3, .pCommandBuffers = all);
    MUST(vkQueueSubmit(gpu.queue, 1, first, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(gpu.queue));
    infos[1] = infos[2]; // here the validation layer loses track of a command buffer that both resumes and suspends
    VkSubmitInfo2 *again =
        INFO(VkSubmitInfo2, SUBMIT_INFO_2, .commandBufferInfoCount = 2, .pCommandBufferInfos = infos);
    MUST(vkQueueSubmit2(gpu.queue, 1, again, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(gpu.queue));
    vkFreeCommandBuffers(gpu.device, gpu.command_pool, 3, all);
}

static void discarding(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(BIT(VERT), DISCARDS));
    vkCmdDraw(commands, n, 1, 0, 0);
    vkCmdBindPipeline(commands, GRAPHICS, linked(BIT(UNUSED), DISCARDS));
    vkCmdDraw(commands, n, 1, 0, 0);
    done(commands);
}

static void dynamic_discard(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(BIT(VERT) | BIT(UNUSED), DYNAMIC));
    vkCmdSetRasterizerDiscardEnable(commands, VK_TRUE);
    vkCmdDraw(commands, n, 1, 0, 0);
    vkCmdBindPipeline(commands, GRAPHICS, pipeline(PLAIN, DYNAMIC | DISCARDS));
    vkCmdDraw(commands, n, 1, 0, 0);
    vkCmdSetRasterizerDiscardEnable(commands, VK_FALSE);
    vkCmdDraw(commands, n, 1, 0, 0);
    done(commands);
}

static void libraries(uint32_t n)
{
    VkCommandBuffer commands = drawing(linked(BIT(FRAG), INLINE));
    vkCmdDraw(commands, n, 1, 0, 0);
    done(commands);
}

static void mixed(uint32_t n)
{
    VkCommandBuffer commands = bound(begin(&gpu), pipeline(PLAIN, 0));
    dispatch(commands, with_pipeline(&gpu, kernel, stage_of(COMP, 0)), set, n);
    full_barrier(commands);
    vkCmdDraw(render(commands, 0), n, 1, 0, 0);
    done(commands);
}

#include "extended.h"

static void copy(uint32_t n)
{
    VkCommandBuffer commands = begin(&gpu);
    vkCmdFillBuffer(commands, WORDS(0).handle, 0, 4, n);
    finish(&gpu, commands);
}

static void nothing(uint32_t n) { (void)n; }

static void destroy(uint32_t n)
{
    (void)n;
    vkDestroyDevice(gpu.device, NULL);
    vkDestroyInstance(gpu.instance, NULL);
    exit(0);
}

// Its last work is an indirect draw that it never waits for, with only a copy after it.
static void leave_work(void)
{
    VkCommandBuffer commands = bound(begin(&gpu), pipeline(PLAIN, 0));
    dispatch(commands, with_pipeline(&gpu, kernel, stage_of(COMP, 0)), set, 1);
    full_barrier(commands);
    vkCmdDrawIndirect(render(commands, 0), WORDS(1, 1, 0, 0).handle, 0, 1, 0);
    vkCmdEndRendering(commands);
    submit(&gpu, commands);
    submit(&gpu, begin(&gpu));
}

static void crash(uint32_t n) { (void)n, leave_work(), raise(SIGSEGV); }

static void hang(uint32_t n) { (void)n, leave_work(), pause(); }

#define CASE(name) {#name, name}
static const struct {
    const char *name;
    void (*run)(uint32_t);
} CASES[] = {CASE(direct),     CASE(indirect),       CASE(long_list),
             CASE(rewritten),  CASE(resubmitted),    CASE(secondaries),
             CASE(suspended),  CASE(discarding),     CASE(dynamic_discard),
             CASE(libraries),  CASE(mixed),          CASE(counted),
             CASE(byte_count), CASE(multi),          CASE(conditional),
             CASE(all_stages), CASE(mesh),           CASE(objects),
             CASE(trace),      CASE(trace_indirect), CASE(copy),
             CASE(nothing),    CASE(crash),          CASE(hang),
             CASE(destroy)};

int main(int argc, char **argv)
{
    start();
    for (char **name = argv + 1; name < argv + argc; name++) {
        bool idle = !strncmp(*name, "idle_", 5);
        uint32_t *runs = memset(counts.mapped, 0, counts.size), index = 0;
        while (strcmp(*name + 5 * idle, CASES[index].name))
            index++;
        printf("harness: start %s\n", *name);
        CASES[index].run(!idle);
        printf("%u %u %u", runs[COMP], runs[VERT] + runs[MESH], runs[RGEN]);
        for (uint32_t i = 0; i < COUNT(SHADERS); i++)
            if (runs[i])
                printf(" %s.%s", SHADERS[i].name, SHADERS[i].extension);
        printf("\nharness: Pass %s\n", *name);
    }
}
