// The graphics pipelines of drawn.c, which draw points into one pixel and have no attachment.
enum { DISCARDS = 1, DYNAMIC = 2, INLINE = 4 }; // the second is of rasterizer discard, the third of modules

static VkPipelineShaderStageCreateInfo stage_of(int shader, int how)
{
    static VkShaderModuleCreateInfo code[COUNT(SHADERS)];
    if (!(how & INLINE))
        return make_stage(&gpu, SHADERS[shader].name, SHADERS[shader].stage);
    code[shader] = read_module(SHADERS[shader].name);
    return *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .pNext = &code[shader],
                 .stage = SHADERS[shader].stage, .pName = "main");
}

static VkPipeline described(uint32_t shaders, int how, VkRenderPass pass, const void *library)
{
    VkPipelineShaderStageCreateInfo stages[COUNT(SHADERS)];
    VkGraphicsPipelineCreateInfo *info = INFO(
        VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, .pNext = library, .pStages = stages,
        .flags = library ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0, .layout = kernel.layout, .renderPass = pass,
        .pVertexInputState = INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .pInputAssemblyState = INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                    .topology = shaders & BIT(TESC) ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : 0),
        .pTessellationState = INFO(VkPipelineTessellationStateCreateInfo, PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                                   .patchControlPoints = 1),
        .pViewportState = INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                               .viewportCount = 1, .pViewports = &VIEWPORT, .scissorCount = 1, .pScissors = &AREA),
        .pRasterizationState = INFO(VkPipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                    .rasterizerDiscardEnable = how & DISCARDS, .lineWidth = 1),
        .pMultisampleState = INFO(VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                  .rasterizationSamples = 1),
        .pDepthStencilState = INFO(VkPipelineDepthStencilStateCreateInfo, PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
        .pDynamicState = INFO(VkPipelineDynamicStateCreateInfo, PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                              .dynamicStateCount = !!(how & DYNAMIC),
                              .pDynamicStates = &(VkDynamicState){VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE}));
    for (uint32_t i = 0; i < COUNT(SHADERS); i++)
        if (shaders & BIT(i))
            stages[info->stageCount++] = stage_of(i, how);
    VkPipeline made;
    MUST(vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1, info, NULL, &made));
    for (uint32_t i = 0; i < info->stageCount; i++)
        vkDestroyShaderModule(gpu.device, stages[i].module, NULL);
    return made;
}

static VkPipeline pipeline(uint32_t shaders, int how) { return described(shaders, how, VK_NULL_HANDLE, NULL); }

// Of a library for each of the four parts. Only the vertex shader's gets DISCARDS.
static VkPipeline linked(uint32_t fragment, int how)
{
    VkPipeline parts[4], made;
    for (int i = 0; i < 4; i++)
        parts[i] = described(
            (uint32_t[]){0, BIT(VERT), fragment, 0}[i], i == 1 ? how : how & INLINE, VK_NULL_HANDLE,
            INFO(VkGraphicsPipelineLibraryCreateInfoEXT, GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, .flags = BIT(i)));
    void *all =
        INFO(VkPipelineLibraryCreateInfoKHR, PIPELINE_LIBRARY_CREATE_INFO_KHR, .libraryCount = 4, .pLibraries = parts);
    MUST(vkCreateGraphicsPipelines(
        gpu.device, VK_NULL_HANDLE, 1,
        INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, .pNext = all, .layout = kernel.layout), NULL,
        &made));
    return made;
}
