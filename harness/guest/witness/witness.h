/* The witness: a Vulkan layer that reports the work which a program submits, and the validation layer's errors. */
#pragma once

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vk_layer.h>

/* What a SPIR-V module is known by. These are never freed: pipelines outlive their modules. */
typedef struct {
    char sha256[65];
    char body[65];  /* the hash of what follows the execution modes, which programs patch at run time */
    char name[256]; /* the first OpString, or empty */
} Shader;

#define INSTANCE_CALLS(X) \
    X(DestroyInstance) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceMemoryProperties) \
    X(CreateDebugUtilsMessengerEXT) X(DestroyDebugUtilsMessengerEXT)

#define DEVICE_CALLS(X) \
    X(DestroyDevice) X(CreateShaderModule) X(CreateComputePipelines) X(CreateShadersEXT) X(BeginCommandBuffer) \
    X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchBaseKHR) \
    X(CmdDispatchIndirect) X(CmdExecuteCommands) X(QueueSubmit) X(QueueSubmit2) X(QueueSubmit2KHR) X(CreateBuffer) \
    X(WaitForFences) X(GetFenceStatus) X(QueueWaitIdle) X(DeviceWaitIdle) X(WaitSemaphores) X(WaitSemaphoresKHR)

/* Called, but not intercepted. */
#define DEVICE_TOOLS(X) \
    X(GetBufferMemoryRequirements) X(AllocateMemory) X(BindBufferMemory) X(MapMemory) X(DestroyBuffer) \
    X(FreeMemory) X(CmdPipelineBarrier) X(CmdCopyBuffer)

#define MEMBER(call) PFN_vk##call call;

typedef struct {
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    INSTANCE_CALLS(MEMBER)
} Instance;

typedef struct Slots Slots;

typedef struct {
    VkDevice handle;
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
    VkPhysicalDeviceMemoryProperties memory;
    Slots *slots;
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    DEVICE_CALLS(MEMBER) DEVICE_TOOLS(MEMBER)
} Device;

/* An object shares the loader's dispatch table, its first word, with the instance or device that it came from. */
#define FAMILY(object) (*(void **)(object))

static inline const void *find_next(const void *next, VkStructureType type)
{
    const VkBaseInStructure *item = next;
    while (item && item->sType != type)
        item = item->pNext;
    return item;
}

/* instance.c */
VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *memory, VkInstance *out);
void DestroyInstance(VkInstance handle, const VkAllocationCallbacks *memory);

/* table.c: what the witness knows of each handle. */
typedef enum { INSTANCE, DEVICE, MODULE, PIPELINE, SHADER_OBJECT, COMMANDS } Kind;
void *table_get(Kind kind, const void *owner, uint64_t handle);
void table_set(Kind kind, const void *owner, uint64_t handle, void *value);
void *allocate(void *old, size_t size);

/* shader.c */
Shader *shader_new(const uint32_t *code, size_t size);

/* report.c */
void report_instance(int validated);
void report_misuse(const char *rule, const char *message);
void report_dispatches(const Device *device, const Shader *shader, uint64_t count);

/* indirect.c */
uint32_t *indirect_record(Device *device, VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, Shader *);
void indirect_release(Device *device, uint32_t *slot);
void indirect_collect(Device *device);
void indirect_destroy(Device *device);
