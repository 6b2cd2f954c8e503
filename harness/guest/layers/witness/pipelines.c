/* Which modules each pipeline holds, with those of the libraries that it links. */
#include "witness.h"

#define BEFORE_RASTERS VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
#define FRAGMENTS VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT

/* Pipelines whose handles a deferred operation has yet to write. */
typedef struct {
    const VkPipeline *out;
    uint32_t count;
    Pipeline pipelines[];
} Promised;

const Pipeline *pipeline_of(Device *device, VkPipeline handle)
{
    return table_get(VK_OBJECT_TYPE_PIPELINE, device, ID(handle));
}

static void keep(Device *device, VkPipeline handle, Pipeline pipeline)
{
    if (handle)
        free(table_set(VK_OBJECT_TYPE_PIPELINE, device, ID(handle), duplicate(&pipeline, sizeof pipeline)));
}

/* `wanted` are the stages that are taken from `infos`. */
static Pipeline linked(Device *device, const VkPipelineShaderStageCreateInfo *infos, uint32_t count,
                       VkShaderStageFlags wanted, const VkPipelineLibraryCreateInfoKHR *libraries)
{
    Pipeline pipeline = {0};
    Stages stages = {0};
    for (uint32_t i = 0; wanted && infos && i < count; i++)
        if (infos[i].stage & wanted)
            PUSH(stages, stage_of(device, &infos[i]));
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const Pipeline *library = pipeline_of(device, libraries->pLibraries[i]);
        for (size_t j = 0; library && j < library->program->length; j++)
            PUSH(stages, library->program->stages[j]);
        if (library && library->discard)
            pipeline.discard = library->discard;
    }
    pipeline.program = program_of(device, stages.items, stages.length);
    free(stages.items);
    return pipeline;
}

static VkResult CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *memory,
                                       VkPipeline *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateComputePipelines(handle, cache, count, infos, memory, out);
    for (uint32_t i = 0; i < count; i++)
        keep(device, out[i], linked(device, &infos[i].stage, 1, VK_SHADER_STAGE_ALL, NULL));
    return result;
}
HOOK(CreateComputePipelines)

/* The parts of a pipeline that `info` itself describes. Its pointers for the others may lead anywhere. */
static VkGraphicsPipelineLibraryFlagsEXT parts_of(const VkGraphicsPipelineCreateInfo *info, bool links)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        find_next(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const VkPipelineCreateFlags2CreateInfoKHR *chained =
        find_next(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    if (parts)
        return parts->flags;
    return links || (chained ? chained->flags : info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR ? 0 : ~0u;
}

static bool is_dynamic(const VkPipelineDynamicStateCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info && i < info->dynamicStateCount; i++)
        if (info->pDynamicStates[i] == state)
            return true;
    return false;
}

static Pipeline of_graphics(Device *device, const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineLibraryCreateInfoKHR *libraries =
        find_next(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    VkGraphicsPipelineLibraryFlagsEXT parts = parts_of(info, libraries && libraries->libraryCount);
    VkShaderStageFlags fragment = VK_SHADER_STAGE_FRAGMENT_BIT;
    VkShaderStageFlags wanted = (parts & BEFORE_RASTERS ? ~fragment : 0) | (parts & FRAGMENTS ? fragment : 0);
    Pipeline pipeline = linked(device, info->pStages, info->stageCount, wanted, libraries);
    if (parts & BEFORE_RASTERS && !is_dynamic(info->pDynamicState, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE))
        pipeline.discard = info->pRasterizationState->rasterizerDiscardEnable ? DISCARD_ON : DISCARD_OFF;
    return pipeline;
}

static VkResult CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos, const VkAllocationCallbacks *memory,
                                        VkPipeline *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateGraphicsPipelines(handle, cache, count, infos, memory, out);
    for (uint32_t i = 0; i < count; i++)
        if (out[i])
            keep(device, out[i], of_graphics(device, &infos[i]));
    return result;
}
HOOK(CreateGraphicsPipelines)

static void fulfil(Device *device, Promised *promised)
{
    for (uint32_t i = 0; promised && i < promised->count; i++)
        keep(device, promised->out[i], promised->pipelines[i]);
    free(promised);
}

static VkResult CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation, VkPipelineCache cache,
                                             uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                                             const VkAllocationCallbacks *memory, VkPipeline *out)
{
    Device *device = device_of(handle);
    Promised *promised = allocate(NULL, sizeof *promised + count * sizeof *promised->pipelines);
    *promised = (Promised){out, count};
    for (uint32_t i = 0; i < count; i++)
        promised->pipelines[i] =
            linked(device, infos[i].pStages, infos[i].stageCount, VK_SHADER_STAGE_ALL, infos[i].pLibraryInfo);
    VkResult result = device->next.CreateRayTracingPipelinesKHR(handle, operation, cache, count, infos, memory, out);
    if (result == VK_OPERATION_DEFERRED_KHR)
        free(table_set(VK_OBJECT_TYPE_DEFERRED_OPERATION_KHR, device, ID(operation), promised));
    else
        fulfil(device, promised);
    return result;
}
HOOK(CreateRayTracingPipelinesKHR)

/* The two calls by which a program learns that a deferred operation is complete. */
#define COMPLETION(call, complete) \
    static VkResult call(VkDevice handle, VkDeferredOperationKHR operation) \
    { \
        Device *device = device_of(handle); \
        VkResult result = device->next.call(handle, operation); \
        if (complete) \
            fulfil(device, table_set(VK_OBJECT_TYPE_DEFERRED_OPERATION_KHR, device, ID(operation), NULL)); \
        return result; \
    } \
    HOOK(call)
COMPLETION(DeferredOperationJoinKHR, result == VK_SUCCESS)
COMPLETION(GetDeferredOperationResultKHR, result != VK_NOT_READY)

static VkResult CreateRayTracingPipelinesNV(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                            const VkRayTracingPipelineCreateInfoNV *infos,
                                            const VkAllocationCallbacks *memory, VkPipeline *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateRayTracingPipelinesNV(handle, cache, count, infos, memory, out);
    for (uint32_t i = 0; i < count; i++)
        keep(device, out[i], linked(device, infos[i].pStages, infos[i].stageCount, VK_SHADER_STAGE_ALL, NULL));
    return result;
}
HOOK(CreateRayTracingPipelinesNV)

FREE_ON_DESTROY(Pipeline, PIPELINE)

void pipelines_free(Device *device)
{
    table_drop(VK_OBJECT_TYPE_PIPELINE, device, free);
    table_drop(VK_OBJECT_TYPE_DEFERRED_OPERATION_KHR, device, free);
}
