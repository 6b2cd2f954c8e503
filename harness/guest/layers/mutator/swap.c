/* The mutator hands the driver a faulty module in place of a sound one. The folder that HARNESS_PLANTED names has each
 * under the hash of the sound one, and gets the file "used" once a swap has been made. */
#include "../common/layer.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* NULL if the module is to stay. The caller frees it. */
static uint32_t *faulty(const void *code, size_t *size)
{
    const char *folder = getenv("HARNESS_PLANTED");
    char hash[65], path[PATH_MAX];
    struct stat status;
    if (!folder)
        return NULL;
    sha256(code, *size, hash);
    snprintf(path, sizeof path, "%s/%s.spv", folder, hash);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    uint32_t *words = fstat(file, &status) ? NULL : allocate(NULL, status.st_size);
    bool whole = words && read(file, words, status.st_size) == status.st_size;
    close(file);
    if (!whole) {
        free(words);
        return NULL;
    }
    *size = status.st_size;
    snprintf(path, sizeof path, "%s/used", folder);
    close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
    return words;
}

static VkResult CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *memory, VkShaderModule *out)
{
    VkShaderModuleCreateInfo own = *info;
    uint32_t *code = faulty(info->pCode, &own.codeSize);
    own.pCode = code ?: info->pCode;
    VkResult result = device_of(handle)->next.CreateShaderModule(handle, &own, memory, out);
    free(code);
    return result;
}
HOOK(CreateShaderModule)

/* What one call has made for itself. */
typedef struct {
    Device *device;
    LIST(void *) memory;
    LIST(VkShaderModule) modules;
} Made;

static void *copy(Made *made, const void *data, size_t size)
{
    PUSH(made->memory, duplicate(data, size));
    return made->memory.items[made->memory.length - 1];
}

static VkResult release(Made *made, VkResult result)
{
    EACH(module, made->modules)
        made->device->next.DestroyShaderModule(made->device->handle, *module, NULL);
    EACH(block, made->memory)
        free(*block);
    free(made->modules.items);
    free(made->memory.items);
    return result;
}

static VkResult CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *memory, VkShaderEXT *out)
{
    Made made = {.device = device_of(handle)};
    VkShaderCreateInfoEXT *own = copy(&made, infos, count * sizeof *infos);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *code =
            own[i].codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT ? faulty(own[i].pCode, &own[i].codeSize) : NULL;
        own[i].pCode = code ?: own[i].pCode;
        PUSH(made.memory, code);
    }
    return release(&made, made.device->next.CreateShadersEXT(handle, count, own, memory, out));
}
HOOK(CreateShadersEXT)

/* A stage may bring its code along. A module takes precedence over that, so the chain need not be copied. */
static void swap_stage(Made *made, VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo *given = find_next(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (!given || stage->module)
        return;
    VkShaderModuleCreateInfo own = {.sType = given->sType, .codeSize = given->codeSize};
    uint32_t *code = faulty(given->pCode, &own.codeSize);
    own.pCode = code;
    if (code && made->device->next.CreateShaderModule(made->device->handle, &own, NULL, &stage->module) == VK_SUCCESS)
        PUSH(made->modules, stage->module);
    free(code);
}

static VkResult CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *memory,
                                       VkPipeline *out)
{
    Made made = {.device = device_of(handle)};
    VkComputePipelineCreateInfo *own = copy(&made, infos, count * sizeof *infos);
    for (uint32_t i = 0; i < count; i++)
        swap_stage(&made, &own[i].stage);
    return release(&made, made.device->next.CreateComputePipelines(handle, cache, count, own, memory, out));
}
HOOK(CreateComputePipelines)

/* A library that describes no shader may have anything for its stages. */
static bool has_stages(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        find_next(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const VkPipelineLibraryCreateInfoKHR *linked =
        find_next(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    if (parts)
        return parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    return !(linked && linked->libraryCount) && !(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
}

static VkResult CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos, const VkAllocationCallbacks *memory,
                                        VkPipeline *out)
{
    Made made = {.device = device_of(handle)};
    VkGraphicsPipelineCreateInfo *own = copy(&made, infos, count * sizeof *infos);
    for (VkGraphicsPipelineCreateInfo *info = own; info < own + count; info++) {
        if (!has_stages(info) || !info->stageCount)
            continue;
        VkPipelineShaderStageCreateInfo *stages = copy(&made, info->pStages, info->stageCount * sizeof *stages);
        info->pStages = stages;
        for (uint32_t i = 0; i < info->stageCount; i++)
            swap_stage(&made, &stages[i]);
    }
    return release(&made, made.device->next.CreateGraphicsPipelines(handle, cache, count, own, memory, out));
}
HOOK(CreateGraphicsPipelines)
