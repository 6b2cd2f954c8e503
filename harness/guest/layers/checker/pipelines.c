/* Gives the driver instrumented modules in place of the program's. */
#include "checker.h"
#include "subgroups.h"

typedef struct {
    const Shader *shader;
    size_t size;
    uint32_t code[];
} Module;

/* What is needed only while pipelines are being made. */
typedef struct {
    Device *device;
    LIST(VkShaderModule) modules;
    LIST(void *) copies;
} Making;

static const char NO_CODE[] = "a stage was made without SPIR-V, from a binary or an identifier";
static const char NO_PROGRAM[] = "a stage could not be instrumented";

/* Work that the program does with its channel taken away is no part of a test, and runs as it is. */
static bool is_wanted(Device *device) { return device->own->trace && is_heard(); }

const Pipeline *pipeline_of(Device *device, VkObjectType kind, uint64_t handle)
{
    return table_get(kind, device, handle);
}

void pipelines_free_all(Device *device)
{
    table_drop(VK_OBJECT_TYPE_PIPELINE, device, free);
    table_drop(VK_OBJECT_TYPE_SHADER_EXT, device, free);
}

static void keep_pipeline(Device *device, VkObjectType kind, uint64_t handle, Pipeline *pipeline)
{
    free(handle ? table_set(kind, device, handle, pipeline) : pipeline);
}

static VkResult CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *memory, VkShaderModule *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, memory, out);
    if (result == VK_SUCCESS && device->own->trace) {
        Module *module = allocate(NULL, sizeof *module + info->codeSize);
        module->shader = shader_new(info->pCode, info->codeSize);
        memcpy(module->code, info->pCode, module->size = info->codeSize);
        free(table_set(VK_OBJECT_TYPE_SHADER_MODULE, device, ID(*out), module));
    }
    return result;
}
HOOK(CreateShaderModule)

FREE_ON_DESTROY(ShaderModule, SHADER_MODULE)

static bool robust_in(const void *next, bool otherwise)
{
    const VkPipelineRobustnessCreateInfo *info = find_next(next, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO);
    if (!info || info->storageBuffers == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT)
        return otherwise;
    return info->storageBuffers != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED;
}

static void instrument_stage(Making *making, Pipeline *pipeline, const void *next,
                             VkPipelineShaderStageCreateInfo *stage)
{
    Device *device = making->device;
    const Module *module = table_get(VK_OBJECT_TYPE_SHADER_MODULE, device, ID(stage->module));
    const VkShaderModuleCreateInfo *given = find_next(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    bool robust = robust_in(stage->pNext, robust_in(next, device->own->robust));
    bool full = stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    const char *demands = SUBGROUP_DEMANDS(&stage->pNext, full);
    Program *program = NULL;
    if (module)
        program = program_for(device, module->shader, module->code, module->size, stage->stage, stage->pName, robust,
                              demands);
    else if (given)
        program = program_for(device, shader_new(given->pCode, given->codeSize), given->pCode, given->codeSize,
                              stage->stage, stage->pName, robust, demands);
    if (program && program->words) {
        VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = 4 * program->words,
                                         .pCode = program->code};
        VkShaderModule made;
        if (device->next.CreateShaderModule(device->handle, &info, NULL, &made) == VK_SUCCESS)
            PUSH(making->modules, stage->module = made);
        else
            program = NULL;
    }
    if (device->own->contained && !robust)
        PUSH(making->copies, contain_stage(stage));
    if (program)
        pipeline->programs[program->stage] = program;
    else
        pipeline->unchecked = module || given ? NO_PROGRAM : NO_CODE;
}

static void *copy(Making *making, const void *data, size_t size)
{
    PUSH(making->copies, duplicate(data, size));
    return making->copies.items[making->copies.length - 1];
}

static Pipeline **new_pipelines(Making *making, uint32_t count)
{
    Pipeline **pipelines = allocate(NULL, count * sizeof *pipelines);
    PUSH(making->copies, pipelines);
    for (uint32_t i = 0; i < count && is_wanted(making->device); i++)
        pipelines[i] = allocate(NULL, sizeof **pipelines);
    return pipelines;
}

static void finish(Making *making, VkObjectType kind, Pipeline **pipelines, const void *handles, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        keep_pipeline(making->device, kind, ((const uint64_t *)handles)[i], pipelines[i]);
    EACH(module, making->modules)
        making->device->next.DestroyShaderModule(making->device->handle, *module, NULL);
    EACH(data, making->copies)
        free(*data);
    free(making->modules.items);
    free(making->copies.items);
}

static VkResult CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *memory,
                                       VkPipeline *out)
{
    Making making = {.device = device_of(handle)};
    VkComputePipelineCreateInfo *changed = copy(&making, infos, count * sizeof *infos);
    Pipeline **pipelines = new_pipelines(&making, count);
    for (uint32_t i = 0; i < count && pipelines[i]; i++)
        instrument_stage(&making, pipelines[i], infos[i].pNext, &changed[i].stage);
    VkResult result = making.device->next.CreateComputePipelines(handle, cache, count, changed, memory, out);
    finish(&making, VK_OBJECT_TYPE_PIPELINE, pipelines, out, count);
    return result;
}
HOOK(CreateComputePipelines)

static void add_libraries(Device *device, Pipeline *pipeline, const VkPipelineLibraryCreateInfoKHR *libraries)
{
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const Pipeline *library = pipeline_of(device, VK_OBJECT_TYPE_PIPELINE, ID(libraries->pLibraries[i]));
        if (!library)
            continue;
        for (int stage = 0; stage < SHADERS; stage++)
            pipeline->programs[stage] = pipeline->programs[stage] ?: library->programs[stage];
        state_take(&pipeline->state, &library->state);
        pipeline->unchecked = pipeline->unchecked ?: library->unchecked;
    }
}

static VkResult CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos, const VkAllocationCallbacks *memory,
                                        VkPipeline *out)
{
    Making making = {.device = device_of(handle)};
    VkGraphicsPipelineCreateInfo *changed = copy(&making, infos, count * sizeof *infos);
    Pipeline **pipelines = new_pipelines(&making, count);
    for (uint32_t i = 0; i < count && pipelines[i]; i++) {
        add_libraries(making.device, pipelines[i],
                      find_next(infos[i].pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR));
        state_read(making.device, &pipelines[i]->state, &infos[i]);
        /* A library of other parts than the shaders' may leave any values in its stages. */
        if (!(library_parts(&infos[i]) & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                          VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)))
            continue;
        VkPipelineShaderStageCreateInfo *stages = copy(&making, infos[i].pStages, infos[i].stageCount * sizeof *stages);
        for (uint32_t j = 0; j < infos[i].stageCount; j++)
            instrument_stage(&making, pipelines[i], infos[i].pNext, &stages[j]);
        changed[i].pStages = stages;
    }
    VkResult result = making.device->next.CreateGraphicsPipelines(handle, cache, count, changed, memory, out);
    finish(&making, VK_OBJECT_TYPE_PIPELINE, pipelines, out, count);
    return result;
}
HOOK(CreateGraphicsPipelines)

static VkResult CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *memory, VkShaderEXT *out)
{
    Making making = {.device = device_of(handle)};
    VkShaderCreateInfoEXT *changed = copy(&making, infos, count * sizeof *infos);
    Pipeline **pipelines = new_pipelines(&making, count);
    for (uint32_t i = 0; i < count && pipelines[i]; i++) {
        VkShaderCreateInfoEXT *info = &changed[i];
        bool spirv = info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT;
        const char *demands =
            SUBGROUP_DEMANDS(&info->pNext, info->flags & VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT);
        Program *program =
            !spirv ? NULL
                   : program_for(making.device, shader_new(info->pCode, info->codeSize), info->pCode, info->codeSize,
                                 info->stage, info->pName, making.device->own->robust, demands);
        if (program)
            pipelines[i]->programs[program->stage] = program;
        else
            pipelines[i]->unchecked = spirv ? NO_PROGRAM : NO_CODE;
        if (program && program->words) {
            info->pCode = program->code;
            info->codeSize = 4 * program->words;
        }
    }
    VkResult result = making.device->next.CreateShadersEXT(handle, count, changed, memory, out);
    finish(&making, VK_OBJECT_TYPE_SHADER_EXT, pipelines, out, count);
    return result;
}
HOOK(CreateShadersEXT)
