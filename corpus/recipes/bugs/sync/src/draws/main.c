// Missing barriers between draws, and between a draw and a dispatch.
#include <corpus/cases.h>
#include <corpus/draw.h>

#define STAGE(name) VK_PIPELINE_STAGE_##name##_BIT
#define ACCESS(name) VK_ACCESS_##name##_BIT
#define CLEAR VK_ATTACHMENT_LOAD_OP_CLEAR

enum { N = SIDE * SIDE };

// Word i of x is i; y and z hold zeros.
typedef struct {
    Gpu gpu;
    Kernel step;
    Buffer x, y, z;
    Image first, second;
    VkCommandBuffer commands;
} Rig;

static Rig make_rig(void)
{
    Rig r = {open_gpu(DRAWING_WITH_STORES, NULL)};
    r.step = make_kernel(&r.gpu, "step", 2);
    r.x = make_words(&r.gpu, N, 0, 1), r.y = make_words(&r.gpu, N, 0, 0), r.z = make_words(&r.gpu, N, 0, 0);
    r.commands = begin(&r.gpu);
    r.first = make_image(&r.gpu, r.commands, TEXTURE), r.second = make_image(&r.gpu, r.commands, TEXTURE);
    return r;
}

static void step(const Rig *r, Buffer source, Buffer target)
{
    push(r->commands, r->step, (uint32_t[]){0, 0, N, 0}, 16);
    dispatch(r->commands, r->step, SET(&r->gpu, r->step, whole(source), whole(target)), N / 64);
}

static void show(const Rig *r, Buffer source, Buffer target)
{
    bind_for_drawing(r->commands, r->step, SET(&r->gpu, r->step, whole(source), whole(target)));
    draw_into(r->commands, r->first, CLEAR, make_drawing(&r->gpu, r->step.layout, "cover", "table"));
}

static void paint(const Rig *r, Image target)
{
    draw_into(r->commands, target, CLEAR, make_drawing(&r->gpu, r->step.layout, "cover", "seven"));
}

static void brighten(const Rig *r, Image source, Image target)
{
    VkPipelineLayout layout = bind_texture(&r->gpu, r->commands, source.view);
    draw_into(r->commands, target, CLEAR, make_drawing(&r->gpu, layout, "cover", "brighten"));
}

static void barrier(const Rig *r, VkPipelineStageFlags from, VkAccessFlags flushed, VkPipelineStageFlags to,
                    VkAccessFlags shown)
{
    VkMemoryBarrier *all = INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = flushed, .dstAccessMask = shown);
    vkCmdPipelineBarrier(r->commands, from, to, 0, 1, all, 0, NULL, 0, NULL);
}

static const uint32_t *pixels(const Rig *r, Image image) { return read_image(&r->gpu, r->commands, image).mapped; }

// The barrier is the one that stands between two dispatches.
static bool dispatch_then_draw(bool bug)
{
    Rig r = make_rig();
    step(&r, r.x, r.y);
    barrier(&r, STAGE(COMPUTE_SHADER), ACCESS(SHADER_WRITE), bug ? STAGE(COMPUTE_SHADER) : STAGE(FRAGMENT_SHADER),
            ACCESS(SHADER_READ));
    show(&r, r.y, r.z);
    const uint32_t *got = pixels(&r, r.first);
    return WORDS_ARE(got, N, N - i);
}

// The barrier is for the attachment, and not for what the fragments have stored.
static bool draw_then_dispatch(bool bug)
{
    Rig r = make_rig();
    show(&r, r.x, r.y);
    barrier(&r, bug ? STAGE(COLOR_ATTACHMENT_OUTPUT) : STAGE(FRAGMENT_SHADER),
            bug ? ACCESS(COLOR_ATTACHMENT_WRITE) : ACCESS(SHADER_WRITE), STAGE(COMPUTE_SHADER), ACCESS(SHADER_READ));
    step(&r, r.y, r.z);
    finish(&r.gpu, r.commands);
    return WORDS_ARE(r.z.mapped, N, N - i);
}

// A dispatch makes the vertices. They are fetched before the vertex shader starts.
static bool computed_vertices(bool bug)
{
    Rig r = make_rig();
    Buffer corners = make_buffer(&r.gpu, 4 * N, 0, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    step(&r, r.x, corners);
    barrier(&r, STAGE(COMPUTE_SHADER), ACCESS(SHADER_WRITE), bug ? STAGE(VERTEX_SHADER) : STAGE(VERTEX_INPUT),
            bug ? ACCESS(SHADER_READ) : ACCESS(VERTEX_ATTRIBUTE_READ));
    VkGraphicsPipelineCreateInfo info = drawing_state();
    info.pVertexInputState =
        INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, NULL, 0, 1,
             &(VkVertexInputBindingDescription){.stride = 4}, 1,
             &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32_UINT});
    vkCmdBindVertexBuffers(r.commands, 0, 1, &corners.handle, &(VkDeviceSize){0});
    draw_into(r.commands, r.first, CLEAR, make_drawing_with(&r.gpu, info, r.step.layout, "corners", "seven"));
    const uint32_t *got = pixels(&r, r.first);
    return WORDS_ARE(got, N, 7);
}

// A second pass samples what the first has drawn.
static bool post_process(bool bug)
{
    Rig r = make_rig();
    paint(&r, r.first);
    if (!bug)
        barrier(&r, STAGE(COLOR_ATTACHMENT_OUTPUT), ACCESS(COLOR_ATTACHMENT_WRITE), STAGE(FRAGMENT_SHADER),
                ACCESS(SHADER_READ));
    brighten(&r, r.first, r.second);
    const uint32_t *got = pixels(&r, r.second);
    return WORDS_ARE(got, N, 8);
}

// The next frame draws into the image that the second pass may still be sampling.
static bool next_frame(bool bug)
{
    Rig r = make_rig();
    paint(&r, r.first);
    full_barrier(r.commands);
    brighten(&r, r.first, r.second);
    if (!bug)
        barrier(&r, STAGE(FRAGMENT_SHADER), 0, STAGE(COLOR_ATTACHMENT_OUTPUT), 0);
    paint(&r, r.first);
    const uint32_t *got = pixels(&r, r.second);
    return WORDS_ARE(got, N, 8);
}

MAIN({"dispatch-then-draw", dispatch_then_draw}, {"draw-then-dispatch", draw_then_dispatch},
     {"computed-vertices", computed_vertices}, {"post-process", post_process}, {"next-frame", next_frame})
