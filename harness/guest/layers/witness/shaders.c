/* Which shader each module and shader object holds. */
#include "witness.h"

const Shader *shader_of_object(Device *device, VkShaderEXT object)
{
    return table_get(VK_OBJECT_TYPE_SHADER_EXT, device, ID(object));
}

/* It lives as long as the device, since pipelines outlive their modules, and submitted work its pipelines. */
static Shader *keep(Device *device, Shader *shader)
{
    pthread_mutex_lock(&device->own->lock);
    PUSH(device->own->shaders, shader);
    pthread_mutex_unlock(&device->own->lock);
    return shader;
}

static VkResult CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *memory, VkShaderModule *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, memory, out);
    if (result == VK_SUCCESS)
        table_set(VK_OBJECT_TYPE_SHADER_MODULE, device, ID(*out),
                  keep(device, shader_new(info->pCode, info->codeSize)));
    return result;
}
HOOK(CreateShaderModule)

Stage stage_of(Device *device, const VkPipelineShaderStageCreateInfo *info)
{
    const VkShaderModuleCreateInfo *code = find_next(info->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (code && !info->module)
        return (Stage){keep(device, shader_new(code->pCode, code->codeSize)), info->stage};
    return (Stage){table_get(VK_OBJECT_TYPE_SHADER_MODULE, device, ID(info->module)), info->stage};
}

static uint64_t binary_key(const void *binary, size_t size)
{
    char hex[65];
    sha256(binary, size, hex);
    hex[16] = 0;
    return strtoull(hex, NULL, 16);
}

/* A binary that this process took from a shader is known as that shader, on any device. */
static Shader *of_binary(const void *binary, size_t size)
{
    return table_get(VK_OBJECT_TYPE_UNKNOWN, NULL, binary_key(binary, size));
}

static VkResult GetShaderBinaryDataEXT(VkDevice handle, VkShaderEXT object, size_t *size, void *binary)
{
    Device *device = device_of(handle);
    VkResult result = device->next.GetShaderBinaryDataEXT(handle, object, size, binary);
    const Shader *shader = shader_of_object(device, object);
    if (result == VK_SUCCESS && binary && shader && !of_binary(binary, *size))
        table_set(VK_OBJECT_TYPE_UNKNOWN, NULL, binary_key(binary, *size), duplicate(shader, sizeof *shader));
    return result;
}
HOOK(GetShaderBinaryDataEXT)

static VkResult CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *memory, VkShaderEXT *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateShadersEXT(handle, count, infos, memory, out);
    for (uint32_t i = 0; i < count; i++)
        if (out[i])
            table_set(VK_OBJECT_TYPE_SHADER_EXT, device, ID(out[i]),
                      infos[i].codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT
                          ? keep(device, shader_new(infos[i].pCode, infos[i].codeSize))
                          : of_binary(infos[i].pCode, infos[i].codeSize));
    return result;
}
HOOK(CreateShadersEXT)

#define DESTROY(Type, KIND) \
    static void Destroy##Type(VkDevice handle, Vk##Type object, const VkAllocationCallbacks *memory) \
    { \
        Device *device = device_of(handle); \
        table_set(VK_OBJECT_TYPE_##KIND, device, ID(object), NULL); \
        device->next.Destroy##Type(handle, object, memory); \
    } \
    HOOK(Destroy##Type)
DESTROY(ShaderModule, SHADER_MODULE)
DESTROY(ShaderEXT, SHADER_EXT)

static void forget(void *shader) { (void)shader; }

void shaders_free(Device *device)
{
    table_drop(VK_OBJECT_TYPE_SHADER_MODULE, device, forget);
    table_drop(VK_OBJECT_TYPE_SHADER_EXT, device, forget);
    EACH(shader, device->own->shaders)
        free(*shader);
    free(device->own->shaders.items);
}
