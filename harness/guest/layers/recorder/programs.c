/* Compute pipelines and shader objects. The journal hears of each before the driver compiles it. */
#include "recorder.h"

enum { HEADER_WORDS = 5, OP_CAPABILITY = 17, OP_FUNCTION = 54, OP_DECORATE = 71 };
enum { BINDING = 33, DESCRIPTOR_SET = 34, BUFFER_ADDRESSES = 5347 };

typedef struct {
    size_t size;
    uint32_t code[];
} Module;

/* What a pipeline's stage and a shader object have in common. */
typedef struct {
    const uint32_t *code;
    size_t size;
    const char *entry;
    const VkSpecializationInfo *constants;
    const void *next;
    bool full_subgroups, varying_subgroups, robust;
} Source;

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Nothing here trusts the module to be valid. Decorations are sorted by their variable, and its set comes first. */
static void survey(Program *program, const uint32_t *code, size_t words)
{
    LIST(uint64_t) marks = {0};
    for (size_t at = HEADER_WORDS, length; at < words && (length = code[at] >> 16); at += length) {
        uint32_t op = code[at] & 0xffff;
        if (op == OP_FUNCTION || length > words - at)
            break;
        program->uses_addresses |= op == OP_CAPABILITY && length == 2 && code[at + 1] == BUFFER_ADDRESSES;
        if (op == OP_DECORATE && length == 4 && (code[at + 2] == BINDING || code[at + 2] == DESCRIPTOR_SET))
            PUSH(marks, (uint64_t)code[at + 1] << 33 | (uint64_t)(code[at + 2] == BINDING) << 32 | code[at + 3]);
    }
    if (!marks.length)
        return;
    qsort(marks.items, marks.length, sizeof *marks.items, by_value);
    size_t count = 0;
    for (size_t i = 1; i < marks.length; i++) {
        uint64_t set = marks.items[i - 1], binding = marks.items[i];
        if (set >> 33 == binding >> 33)
            marks.items[count++] = set << 32 | (uint32_t)binding;
    }
    qsort(marks.items, count, sizeof *marks.items, by_value);
    for (size_t i = 0; i < count; i++)
        if (!i || marks.items[i] != marks.items[i - 1]) /* variables may alias */
            PUSH(program->places, marks.items[i]);
    free(marks.items);
}

static void print_source(FILE *text, const Source *source, const Blob module)
{
    fprintf(text, "\"process\":%" PRIu64 ",\"module\":\"%s\",\"entry\":\"%s\",\"constants\":[", journal_process(),
            module, JSON(source->entry));
    const VkSpecializationInfo *constants = source->constants;
    for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++) {
        VkSpecializationMapEntry each = constants->pMapEntries[i];
        bool inside = each.offset < constants->dataSize && each.size <= constants->dataSize - each.offset;
        fprintf(text, "%s{\"id\":%u,\"data\":\"", i ? "," : "", each.constantID);
        if (inside)
            print_hex(text, (const char *)constants->pData + each.offset, each.size);
        fputs("\"}", text);
    }
    fputs("],", text);
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required =
        find_next(source->next, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    if (required)
        fprintf(text, "\"subgroup_size\":%u,", required->requiredSubgroupSize);
    const char *const words[] = {"false", "true"};
    fprintf(text, "\"full_subgroups\":%s,\"varying_subgroups\":%s,\"robust\":%s,", words[source->full_subgroups],
            words[source->varying_subgroups], words[source->robust]);
}

/* NULL if it is not recorded. */
static const Program *program_new(Device *device, const Source *source)
{
    Blob module;
    if (!device->own->stops || !source->code || blob_save(source->code, source->size, module))
        return NULL;
    Program *program = allocate(NULL, sizeof *program);
    survey(program, source->code, source->size / 4);
    FILE *text = text_open(&program->json);
    print_source(text, source, module);
    fclose(text);
    Shader *shader = shader_new(source->code, source->size);
    text = text_open(&program->stage);
    fputc('{', text);
    print_shader(text, shader);
    fputs("\"stage\":\"compute\"}", text);
    fclose(text);
    free(shader);
    pthread_mutex_lock(&device->own->lock);
    PUSH(device->own->programs, program);
    pthread_mutex_unlock(&device->own->lock);
    return program;
}

void programs_free(Device *device)
{
    EACH(each, device->own->programs) {
        free((*each)->json);
        free((*each)->stage);
        free((*each)->places.items);
        free(*each);
    }
    free(device->own->programs.items);
}

static uint64_t compiling(const Program *program)
{
    return program && is_heard() ? journal_begin(program, "", "compiling") : 0;
}

static void compiled(uint64_t number)
{
    if (number)
        journal_write("Ended", "\"number\":%" PRIu64, number);
}

static VkResult CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *memory, VkShaderModule *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, memory, out);
    if (result == VK_SUCCESS) {
        Module *module = allocate(NULL, sizeof *module + info->codeSize);
        memcpy(module->code, info->pCode, module->size = info->codeSize);
        free(table_set(VK_OBJECT_TYPE_SHADER_MODULE, device, ID(*out), module));
    }
    return result;
}
HOOK(CreateShaderModule)
FORGET_ON(DestroyShaderModule, ShaderModule, SHADER_MODULE)

static bool is_robust_pipeline(const Device *device, const VkComputePipelineCreateInfo *info)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO;
    const VkPipelineRobustnessCreateInfo *own = find_next(info->stage.pNext, type) ?: find_next(info->pNext, type);
    if (!own || own->storageBuffers == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT)
        return device->own->robust;
    return own->storageBuffers != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED;
}

static const Program *of_pipeline(Device *device, const VkComputePipelineCreateInfo *info)
{
    const VkPipelineShaderStageCreateInfo *stage = &info->stage;
    const Module *module = KEPT(SHADER_MODULE, stage->module);
    const VkShaderModuleCreateInfo *given = find_next(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    Source source = {
        .entry = stage->pName,
        .constants = stage->pSpecializationInfo,
        .next = stage->pNext,
        .full_subgroups = stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT,
        .varying_subgroups = stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT,
        .robust = is_robust_pipeline(device, info),
    };
    if (module || given) {
        source.code = module ? module->code : given->pCode;
        source.size = module ? module->size : given->codeSize;
    }
    return program_new(device, &source);
}

/* One at a time, so that a crash names its pipeline. Neither driver makes anything of a pipeline's base. */
static VkResult CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *memory,
                                       VkPipeline *out)
{
    Device *device = device_of(handle);
    if (!device->own->stops)
        return device->next.CreateComputePipelines(handle, cache, count, infos, memory, out);
    VkResult all = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        const Program *program = of_pipeline(device, &infos[i]);
        uint64_t number = compiling(program);
        VkResult result = device->next.CreateComputePipelines(handle, cache, 1, &infos[i], memory, &out[i]);
        compiled(number);
        if (result == VK_SUCCESS)
            KEEP(PIPELINE, out[i], program);
        else if (all >= 0)
            all = result;
    }
    return all;
}
HOOK(CreateComputePipelines)

static const Program *of_object(Device *device, const VkShaderCreateInfoEXT *info)
{
    if (info->stage != VK_SHADER_STAGE_COMPUTE_BIT || info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT)
        return NULL;
    return program_new(device, &(Source){info->pCode, info->codeSize, info->pName, info->pSpecializationInfo,
                                         info->pNext, info->flags & VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT,
                                         info->flags & VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT,
                                         device->own->robust});
}

/* Stages may be linked, so these go to the driver together. */
static VkResult CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *memory, VkShaderEXT *out)
{
    Device *device = device_of(handle);
    struct {
        const Program *program;
        uint64_t number;
    } *made = allocate(NULL, count * sizeof *made);
    for (uint32_t i = 0; i < count; i++)
        made[i].number = compiling(made[i].program = of_object(device, &infos[i]));
    VkResult result = device->next.CreateShadersEXT(handle, count, infos, memory, out);
    for (uint32_t i = 0; i < count; i++) {
        compiled(made[i].number);
        if (out[i])
            KEEP(SHADER_EXT, out[i], made[i].program);
    }
    free(made);
    return result;
}
HOOK(CreateShadersEXT)
