// The cases of drawn.c that SwiftShader cannot run.
static void counted(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(PLAIN, 0));
    VkBuffer records = WORDS(0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0).handle;
    VkBuffer numbers = WORDS(0, 1 + 2 * n, 100).handle;
    vkCmdDrawIndirectCount(commands, records, 20, numbers, 0, 3, 20);
    vkCmdDrawIndirectCount(commands, records, 0, numbers, 4, 4, 20);
    vkCmdDrawIndexedIndirectCount(commands, records, 0, numbers, 8, 1 + n, 20);
    done(commands);
}

static void byte_count(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(PLAIN, 0));
    VkBuffer bytes = WORDS(12, 16).handle;
    CALL(CmdDrawIndirectByteCountEXT)(commands, 1, 0, bytes, 4 * n, 0, 16);
    CALL(CmdDrawIndirectByteCountEXT)(commands, n, 0, bytes, 4, 0, 16);
    done(commands);
}

static void multi(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(PLAIN, 0));
    VkMultiDrawIndexedInfoEXT draws[] = {{0, n, 0}, {0, 0, 1}, {0, n, 0}};
    CALL(CmdDrawMultiEXT)(commands, 3, (void *)draws, 1, 0, sizeof *draws);
    CALL(CmdDrawMultiIndexedEXT)(commands, 3, draws, 1, 0, sizeof *draws, NULL);
    CALL(CmdDrawMultiEXT)(commands, 1, &(VkMultiDrawInfoEXT){0, 1}, 0, 0, 0);
    done(commands);
}

static void conditional(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(PLAIN, 0));
    VkBuffer predicates = WORDS(n, !n, 0).handle, record = WORDS(1, 1, 0, 0).handle;
    for (int i = 0; i < 3; i++) {
        CALL(CmdBeginConditionalRenderingEXT)(
            commands,
            INFO(VkConditionalRenderingBeginInfoEXT, CONDITIONAL_RENDERING_BEGIN_INFO_EXT, .buffer = predicates,
                 .offset = 4 * i, .flags = i == 1 ? VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT : 0));
        vkCmdDraw(commands, 1, 1, 0, 0);
        vkCmdDraw(commands, 1, 1, 0, 0);
        vkCmdDrawIndirect(commands, record, 0, 1, 0);
        CALL(CmdEndConditionalRenderingEXT)(commands);
    }
    vkCmdDraw(commands, n, 1, 0, 0);
    done(commands);
}

static void all_stages(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(PLAIN | BIT(TESC) | BIT(TESE) | BIT(GEOM), 0));
    vkCmdDraw(commands, n, 1, 0, 0);
    done(commands);
}

static void mesh(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(BIT(TASK) | BIT(MESH) | BIT(FRAG), 0));
    VkBuffer records = WORDS(1, 1, n, 1, 0, 1, 1, 1, 1).handle;
    CALL(CmdDrawMeshTasksEXT)(commands, 1, 1, n);
    CALL(CmdDrawMeshTasksIndirectEXT)(commands, records, 0, 2, 12);
    CALL(CmdDrawMeshTasksIndirectCountEXT)(commands, records, 0, WORDS(2 + n).handle, 0, 3, 12);
    done(commands);
}

static void bind_object(VkCommandBuffer commands, int shader)
{
    VkShaderModuleCreateInfo code = read_module(SHADERS[shader].name);
    VkShaderEXT object;
    MUST(CALL(CreateShadersEXT)(
        gpu.device, 1,
        INFO(VkShaderCreateInfoEXT, SHADER_CREATE_INFO_EXT, .stage = SHADERS[shader].stage, .pName = "main",
             .nextStage = shader == VERT ? VK_SHADER_STAGE_FRAGMENT_BIT : 0, .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
             .codeSize = code.codeSize, .pCode = code.pCode, .setLayoutCount = 1, .pSetLayouts = &kernel.set_layout,
             .pushConstantRangeCount = 1, .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, 128}),
        NULL, &object));
    CALL(CmdBindShadersEXT)(commands, 1, &SHADERS[shader].stage, &object);
}

// They replace a pipeline, and each other.
static void objects(uint32_t n)
{
    VkCommandBuffer commands = drawing(pipeline(PLAIN | BIT(GEOM), 0));
    for (int i = VERT; i <= MESH; i++)
        CALL(CmdBindShadersEXT)(commands, 1, &SHADERS[i].stage, NULL);
    vkCmdSetViewportWithCount(commands, 1, &VIEWPORT);
    vkCmdSetScissorWithCount(commands, 1, &AREA);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
    vkCmdSetPrimitiveRestartEnable(commands, VK_FALSE);
    vkCmdSetCullMode(commands, 0);
    vkCmdSetDepthTestEnable(commands, VK_FALSE);
    vkCmdSetDepthWriteEnable(commands, VK_FALSE);
    vkCmdSetDepthBiasEnable(commands, VK_FALSE);
    vkCmdSetStencilTestEnable(commands, VK_FALSE);
    CALL(CmdSetVertexInputEXT)(commands, 0, NULL, 0, NULL);
    CALL(CmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
    CALL(CmdSetRasterizationSamplesEXT)(commands, 1);
    CALL(CmdSetSampleMaskEXT)(commands, 1, &(VkSampleMask){1});
    CALL(CmdSetAlphaToCoverageEnableEXT)(commands, VK_FALSE);
    bind_object(commands, VERT);
    bind_object(commands, UNUSED);
    vkCmdSetRasterizerDiscardEnable(commands, VK_TRUE);
    vkCmdDraw(commands, n, 1, 0, 0);
    vkCmdSetRasterizerDiscardEnable(commands, VK_FALSE);
    bind_object(commands, FRAG);
    vkCmdDrawIndirect(commands, WORDS(n, 1, 0, 0).handle, 0, 1, 0);
    done(commands);
}

static VkPipeline tracer(int shader, VkPipeline library, VkDeferredOperationKHR operation)
{
    VkPipelineShaderStageCreateInfo stage = stage_of(shader, 0);
    VkRayTracingPipelineCreateInfoKHR *info = INFO(
        VkRayTracingPipelineCreateInfoKHR, RAY_TRACING_PIPELINE_CREATE_INFO_KHR, .stageCount = 1, .pStages = &stage,
        .flags = shader == RCALL ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0, .layout = kernel.layout, .groupCount = 1,
        .pGroups = INFO(VkRayTracingShaderGroupCreateInfoKHR, RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                        .closestHitShader = VK_SHADER_UNUSED_KHR, .anyHitShader = VK_SHADER_UNUSED_KHR,
                        .intersectionShader = VK_SHADER_UNUSED_KHR),
        .pLibraryInfo = INFO(VkPipelineLibraryCreateInfoKHR, PIPELINE_LIBRARY_CREATE_INFO_KHR,
                             .libraryCount = library != VK_NULL_HANDLE, .pLibraries = &library),
        .pLibraryInterface = INFO(VkRayTracingPipelineInterfaceCreateInfoKHR,
                                  RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, .maxPipelineRayPayloadSize = 4));
    VkPipeline made;
    if (CALL(CreateRayTracingPipelinesKHR)(gpu.device, operation, VK_NULL_HANDLE, 1, info, NULL, &made) ==
        VK_OPERATION_DEFERRED_KHR)
        while (CALL(DeferredOperationJoinKHR)(gpu.device, operation) != VK_SUCCESS)
            continue;
    return made;
}

static VkStridedDeviceAddressRegionKHR generation, callable, no_table;

// The callable shader comes from a library.
static VkCommandBuffer tracing(void)
{
    VkDeferredOperationKHR operation;
    MUST(CALL(CreateDeferredOperationKHR)(gpu.device, NULL, &operation));
    VkPipeline made = tracer(RGEN, tracer(RCALL, VK_NULL_HANDLE, VK_NULL_HANDLE), operation);
    for (int i = 0; i < 2; i++) {
        Buffer table =
            make_buffer(&gpu, 32, COHERENT,
                        VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
        MUST(CALL(GetRayTracingShaderGroupHandlesKHR)(gpu.device, made, i, 1, 32, table.mapped));
        *(i ? &callable : &generation) = (VkStridedDeviceAddressRegionKHR){address_of(&gpu, table), 32, 32};
    }
    VkCommandBuffer commands = begin(&gpu);
    vkCmdBindPipeline(commands, TRACING, made);
    vkCmdBindDescriptorSets(commands, TRACING, kernel.layout, 0, 1, &set, 0, NULL);
    return commands;
}

static void trace(uint32_t n)
{
    VkCommandBuffer commands = tracing();
    CALL(CmdTraceRaysKHR)(commands, &generation, &no_table, &no_table, &callable, 1, 1, n);
    finish(&gpu, commands);
}

static void trace_indirect(uint32_t n)
{
    VkCommandBuffer commands = tracing();
    Buffer gone = WORDS(1, 1, 1);
    address_of(&gpu, gone);
    VkDeviceAddress sizes = address_of(&gpu, WORDS(1, 1, 1, n, 1, 0));
    vkDestroyBuffer(gpu.device, gone.handle, NULL);
    for (int at = 4; at <= 12; at += 8) {
        CALL(CmdTraceRaysIndirectKHR)(commands, &generation, &no_table, &no_table, &callable, sizes + at);
        full_barrier(commands);
    }
    VkTraceRaysIndirectCommand2KHR all = {generation.deviceAddress,
                                          32,
                                          .callableShaderBindingTableSize = 32,
                                          .callableShaderBindingTableAddress = callable.deviceAddress,
                                          .callableShaderBindingTableStride = 32,
                                          .width = 1,
                                          .height = n,
                                          .depth = 1};
    CALL(CmdTraceRaysIndirect2KHR)(commands, address_of(&gpu, words((void *)&all, sizeof all)));
    finish(&gpu, commands);
}
