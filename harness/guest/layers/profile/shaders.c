/* The validation layer names no line. So each shader is also shown to guest/limits, which says where it goes
 * over a limit. That is one helper process for all of the program's pipelines, and it ends with the program. */
#include "profile.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    size_t size;
    uint32_t code[];
} Module;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t owner; /* the process whose helper it is */
static FILE *helper;

/* The shell leaves the helper behind, so that the program has no child of which it does not know. */
static FILE *start_helper(void)
{
    const char *command = getenv("HARNESS_PROFILE_HELPER");
    int ends[2];
    char *script;
    if (!command || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return NULL;
    if (asprintf(&script, "exec 3<&0 >/dev/null 2>&1; %s \"$@\" <&3 >&3 &", command) < 0)
        abort();
    const char *argv[] = {"sh", "-c", script, "sh", getenv("HARNESS_PROFILE"), getenv("HARNESS_DEBUG_MODULES"), NULL};
    run_shell(argv, ends[1]);
    free(script);
    close(ends[1]);
    return fdopen(ends[0], "r");
}

/* Each part of a question is its length and its bytes. */
static void send_part(const void *data, uint64_t size)
{
    struct iovec parts[] = {{&size, sizeof size}, {(void *)data, size}};
    for (struct iovec *part = parts; part < parts + COUNT(parts); part++)
        for (ssize_t done; part->iov_len; part->iov_len -= MAX(done, 0)) {
            if ((done = send(fileno(helper), part->iov_base, part->iov_len, MSG_NOSIGNAL)) < 0 && errno != EINTR)
                return;
            part->iov_base = (char *)part->iov_base + MAX(done, 0);
        }
}

/* The answer is a line with the members of each event, and then an empty one. */
static void ask(const uint32_t *code, size_t size, const char *entry, const VkSpecializationInfo *constants)
{
    send_part(code, size);
    send_part(entry, strlen(entry));
    send_part(constants->pMapEntries, constants->mapEntryCount * sizeof *constants->pMapEntries);
    send_part(constants->pData, constants->dataSize);
    char line[4 * QUOTED];
    size_t length = 0;
    for (int byte; (byte = getc(helper)) != '\n' || length;)
        if (byte == EOF && (feof(helper) || errno != EINTR))
            return;
        else if (byte == '\n') {
            send_event("Found", NULL, "%.*s", (int)length, line);
            length = 0;
        } else if (byte != EOF && length < sizeof line)
            line[length++] = byte;
}

static void show(const uint32_t *code, size_t size, const char *entry, const VkSpecializationInfo *constants)
{
    pthread_mutex_lock(&lock);
    if (owner != getpid()) {
        owner = getpid();
        helper = start_helper();
    }
    if (helper)
        ask(code, size, entry, constants ?: &(VkSpecializationInfo){0});
    pthread_mutex_unlock(&lock);
}

static VkResult CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *memory, VkShaderModule *out)
{
    VkResult result = device_of(handle)->next.CreateShaderModule(handle, info, memory, out);
    if (result == VK_SUCCESS) {
        Module *module = allocate(NULL, sizeof *module + info->codeSize);
        memcpy(module->code, info->pCode, module->size = info->codeSize);
        free(table_set(VK_OBJECT_TYPE_SHADER_MODULE, handle, ID(*out), module));
    }
    return result;
}
HOOK(CreateShaderModule)

static void DestroyShaderModule(VkDevice handle, VkShaderModule module, const VkAllocationCallbacks *memory)
{
    free(table_set(VK_OBJECT_TYPE_SHADER_MODULE, handle, ID(module), NULL));
    device_of(handle)->next.DestroyShaderModule(handle, module, memory);
}
HOOK(DestroyShaderModule)

static void show_stage(VkDevice handle, const VkPipelineShaderStageCreateInfo *stage)
{
    const Module *module = table_get(VK_OBJECT_TYPE_SHADER_MODULE, handle, ID(stage->module));
    const VkShaderModuleCreateInfo *chained = find_next(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (module)
        show(module->code, module->size, stage->pName, stage->pSpecializationInfo);
    else if (chained)
        show(chained->pCode, chained->codeSize, stage->pName, stage->pSpecializationInfo);
}

static VkResult CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *memory,
                                       VkPipeline *out)
{
    for (uint32_t i = 0; i < count && is_heard(); i++)
        show_stage(handle, &infos[i].stage);
    return device_of(handle)->next.CreateComputePipelines(handle, cache, count, infos, memory, out);
}
HOOK(CreateComputePipelines)

/* A library of other parts than the shaders' may leave any values in its stages. */
static bool has_stages(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        find_next(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    return !parts || parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                     VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
}

static VkResult CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos, const VkAllocationCallbacks *memory,
                                        VkPipeline *out)
{
    for (uint32_t i = 0; i < count && is_heard(); i++)
        for (uint32_t j = 0; has_stages(&infos[i]) && j < infos[i].stageCount; j++)
            show_stage(handle, &infos[i].pStages[j]);
    return device_of(handle)->next.CreateGraphicsPipelines(handle, cache, count, infos, memory, out);
}
HOOK(CreateGraphicsPipelines)

static VkResult CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *memory, VkShaderEXT *out)
{
    for (uint32_t i = 0; i < count && is_heard(); i++)
        if (infos[i].codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT)
            show(infos[i].pCode, infos[i].codeSize, infos[i].pName, infos[i].pSpecializationInfo);
    return device_of(handle)->next.CreateShadersEXT(handle, count, infos, memory, out);
}
HOOK(CreateShadersEXT)
