// What the invocations of draws do to each other, and the ways in which a draw gets its shaders and its state.
#include "rig.h"

#define CALL(name) ((PFN_vk##name)vkGetDeviceProcAddr(r.gpu.device, "vk" #name))

static bool one_draw(const char *vertex, const char *fragment, uint32_t word, uint32_t instances)
{
    Rig r = make_rig(NULL, NULL);
    begin_rendering(r.commands, r.image, CLEAR);
    use(&r, vertex, fragment);
    say(&r, word);
    vkCmdDraw(r.commands, 3, instances, 0, 0);
    return ends_with(&r, 1);
}

static bool discarded(bool bug) { return one_draw("layers-of", "layers", bug, 2); }
static bool last_fragment(bool bug) { return one_draw("cover", "last", bug, 1); }

// So many indices make the driver shade each vertex again and again.
static bool vertex_twice(bool bug)
{
    enum { INDICES = 9000 };
    Rig r = make_rig(NULL, NULL);
    Buffer indices = make_buffer(&r.gpu, 4 * INDICES, COHERENT, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    for (uint32_t i = 0; i < INDICES; i++)
        ((uint32_t *)indices.mapped)[i] = i < 3 ? i : i % 2;
    begin_rendering(r.commands, r.image, CLEAR);
    use(&r, "keep", "one");
    say(&r, bug);
    vkCmdBindIndexBuffer(r.commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(r.commands, INDICES, 1, 0, 0, 0);
    return ends_with(&r, 1);
}

// Two draws of one pass write their own columns, or else both write all.
static bool two_draws(bool bug)
{
    Rig r = make_rig(NULL, NULL);
    begin_rendering(r.commands, r.image, CLEAR);
    use(&r, "layers-of", "layers");
    say(&r, bug);
    vkCmdDraw(r.commands, 3, 1, 0, 0);
    vkCmdDraw(r.commands, 3, 1, 0, 1);
    return ends_with(&r, 1);
}

// The attachment has only red, and the secondary command buffer does not know it.
static bool secondary(bool bug)
{
    Rig r = make_rig(NULL, NULL), inner = r;
    MUST(vkAllocateCommandBuffers(r.gpu.device, INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                  r.gpu.command_pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1), &inner.commands));
    void *formats = INFO(VkCommandBufferInheritanceRenderingInfo, COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
                         .colorAttachmentCount = 1, .pColorAttachmentFormats = &(VkFormat){PIXEL_FORMAT},
                         .rasterizationSamples = 1);
    MUST(vkBeginCommandBuffer(inner.commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, NULL,
                              VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                              INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO, formats))));
    use(&inner, "cover", "partly");
    say(&inner, bug);
    vkCmdDraw(inner.commands, 3, 1, 0, 0);
    MUST(vkEndCommandBuffer(inner.commands));
    vkCmdBeginRendering(r.commands, INFO(VkRenderingInfo, RENDERING_INFO, .renderArea.extent = {SIDE, SIDE},
                        .flags = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT, .layerCount = 1,
                        .colorAttachmentCount = 1,
                        .pColorAttachments = INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, NULL,
                                                  r.image.view, VK_IMAGE_LAYOUT_GENERAL, .loadOp = CLEAR)));
    vkCmdExecuteCommands(r.commands, 1, &inner.commands);
    return ends_with(&r, 1);
}

// A shader that writes no colour is fine where the pipeline stores none.
static bool write_mask(bool bug)
{
    Rig r = make_rig(NULL, NULL);
    VkGraphicsPipelineCreateInfo info = drawing_state();
    info.pColorBlendState = INFO(VkPipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                 .attachmentCount = 1,
                                 .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 14 + bug});
    begin_rendering(r.commands, r.image, CLEAR);
    vkCmdBindPipeline(r.commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      make_drawing_with(&r.gpu, info, r.kernel.layout, "cover", "partly"));
    say(&r, 1);
    vkCmdDraw(r.commands, 3, 1, 0, 0);
    return ends_with(&r, 0);
}

// A fill races with the uniform that the shader reads, or else with the one that it only mentions.
static bool unread_uniform(bool bug)
{
    Rig r = make_rig(NULL, NULL);
    vkCmdFillBuffer(r.commands, r.words.handle, bug ? 0 : 4, 4, 0);
    begin_rendering(r.commands, r.image, CLEAR);
    use(&r, "cover", "setting");
    vkCmdDraw(r.commands, 3, 1, 0, 0);
    return ends_with(&r, 0);
}

// A dispatch writes the indices of this draw, or else those of the next.
static bool indices(bool bug)
{
    Rig r = make_rig(NULL, NULL);
    memcpy(r.words.mapped, (uint32_t[]){0, 1, 2}, 12);
    count_from(&r, bug ? 0 : 3);
    begin_rendering(r.commands, r.image, CLEAR);
    use(&r, "cover", "one");
    vkCmdBindIndexBuffer(r.commands, r.words.handle, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(r.commands, 3, 1, 0, 0, 0);
    return ends_with(&r, 1);
}

// The same for vertices, with shader objects and so with all state from commands.
static bool shader_objects(bool bug)
{
    Rig r = make_rig(INFO(VkPhysicalDeviceShaderObjectFeaturesEXT, PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                          .shaderObject = true), EXTENSIONS("VK_EXT_shader_object"));
    VkCommandBuffer commands = r.commands;
    memcpy((uint32_t *)r.words.mapped + 8, (uint32_t[]){0, 1, 2}, 12);
    count_from(&r, bug ? 8 : 5);
    begin_rendering(commands, r.image, CLEAR);
    for (int i = 0; i < 2; i++) {
        VkShaderStageFlagBits stage = i ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_VERTEX_BIT;
        VkShaderModuleCreateInfo code = read_module(i ? "partly" : "fetch");
        VkShaderEXT shader;
        MUST(CALL(CreateShadersEXT)(r.gpu.device, 1, INFO(VkShaderCreateInfoEXT, SHADER_CREATE_INFO_EXT, .stage = stage,
             .nextStage = i ? 0 : VK_SHADER_STAGE_FRAGMENT_BIT, .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
             .codeSize = code.codeSize, .pCode = code.pCode, .pName = "main", 1, &r.kernel.set_layout, 1,
             &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, 128}), NULL, &shader));
        CALL(CmdBindShadersEXT)(commands, 1, &stage, &shader);
    }
    CALL(CmdSetVertexInputEXT)(commands,
        1, INFO(VkVertexInputBindingDescription2EXT, VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, .stride = 4, .divisor = 1),
        1, INFO(VkVertexInputAttributeDescription2EXT, VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, .offset = 0,
                .format = VK_FORMAT_R32_UINT));
    vkCmdBindVertexBuffers(commands, 0, 1, &r.words.handle, &(VkDeviceSize){16});
    vkCmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, SIDE, SIDE, 0, 1});
    vkCmdSetScissorWithCount(commands, 1, &(VkRect2D){.extent = {SIDE, SIDE}});
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    void (*const switches[])(VkCommandBuffer, uint32_t) = {
        vkCmdSetRasterizerDiscardEnable, vkCmdSetPrimitiveRestartEnable, vkCmdSetCullMode, vkCmdSetDepthTestEnable,
        vkCmdSetDepthWriteEnable, vkCmdSetDepthBiasEnable, vkCmdSetStencilTestEnable,
        CALL(CmdSetAlphaToCoverageEnableEXT)};
    for (uint32_t i = 0; i < COUNT(switches); i++)
        switches[i](commands, 0);
    CALL(CmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
    CALL(CmdSetRasterizationSamplesEXT)(commands, 1);
    CALL(CmdSetSampleMaskEXT)(commands, 1, &(VkSampleMask){1});
    CALL(CmdSetColorBlendEnableEXT)(commands, 0, 1, &(VkBool32){0});
    CALL(CmdSetColorWriteMaskEXT)(commands, 0, 1, &(VkColorComponentFlags){15});
    say(&r, 0);
    vkCmdDraw(commands, 3, 1, 4, 0);
    return ends_with(&r, 1);
}

static Rig make_mesh_rig(void)
{
    return make_rig(INFO(VkPhysicalDeviceMeshShaderFeaturesEXT, PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
                         .meshShader = true, .taskShader = true), EXTENSIONS("VK_EXT_mesh_shader"));
}

static bool draw_meshes(Rig r, const char *mesh, bool with_tasks)
{
    VkGraphicsPipelineCreateInfo info = drawing_state();
    info.stageCount = 2 + with_tasks;
    info.pStages = (VkPipelineShaderStageCreateInfo[]){make_stage(&r.gpu, mesh, VK_SHADER_STAGE_MESH_BIT_EXT),
                                                       make_stage(&r.gpu, "one", VK_SHADER_STAGE_FRAGMENT_BIT),
                                                       make_stage(&r.gpu, "fan", VK_SHADER_STAGE_TASK_BIT_EXT)};
    info.layout = r.kernel.layout;
    VkPipeline pipeline;
    MUST(vkCreateGraphicsPipelines(r.gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    begin_rendering(r.commands, r.image, CLEAR);
    vkCmdBindPipeline(r.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    CALL(CmdDrawMeshTasksEXT)(r.commands, 7, 3, 1);
    return ends_with(&r, 1);
}

static bool mesh(bool bug)
{
    Rig r = make_mesh_rig();
    count_from(&r, 0);
    barrier(&r, STAGE(COMPUTE_SHADER), ACCESS(SHADER_WRITE),
            bug ? STAGE(FRAGMENT_SHADER) : VK_PIPELINE_STAGE_MESH_SHADER_BIT_EXT, ACCESS(SHADER_READ));
    return draw_meshes(r, "corners", false);
}

static bool tasks(bool bug)
{
    Rig r = make_mesh_rig();
    say(&r, bug);
    return draw_meshes(r, "handed", true);
}

MAIN({"discarded", discarded}, {"last-fragment", last_fragment}, {"vertex-twice", vertex_twice},
     {"two-draws", two_draws}, {"secondary", secondary}, {"write-mask", write_mask},
     {"unread-uniform", unread_uniform}, {"indices", indices}, {"shader-objects", shader_objects}, {"mesh", mesh},
     {"tasks", tasks})
