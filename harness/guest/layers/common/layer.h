/* What the harness's Vulkan layers share. Each layer is a library of its own, made of this folder and its own. */
#pragma once

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/utility/vk_dispatch_table.h>
#include <vulkan/vk_layer.h>

#define ID(handle) ((uint64_t)(handle))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* chain.c */

typedef struct {
    VkInstance handle;
    VkuInstanceDispatchTable next;
    void *own; /* what this layer keeps about it */
} Instance;

typedef struct {
    VkDevice handle;
    VkPhysicalDevice physical;
    Instance *instance;
    VkPhysicalDeviceProperties properties;
    VkuDeviceDispatchTable next;
    PFN_vkSetDeviceLoaderData adopt; /* for a queue or a command buffer that the layer gets for itself */
    struct Own *own;                 /* each layer defines this for itself */
} Device;

/* Each takes any dispatchable object that came from the instance or the device. */
Instance *instance_of(const void *object);
Device *device_of(const void *object);

/* What the loader has put into the chain for the layers. The links lead from the next layer to the driver. */
VkLayerInstanceCreateInfo *instance_links(const VkInstanceCreateInfo *info);
VkLayerDeviceCreateInfo *loader_gives(const VkDeviceCreateInfo *info, VkLayerFunction function);

/* A layer that hooks vkCreateInstance or vkCreateDevice passes the call on with these. */
VkResult chain_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *memory, VkInstance *out);
VkResult chain_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *memory,
                      VkDevice *out);

typedef struct {
    const char *name;
    PFN_vkVoidFunction function;
} Hook;

/* `HOOK(CmdDispatch)` after a function of that name makes the program call it. The linker gathers the hooks of all
 * files. `HOOK_AS` also gives a function the name of an extension that it was promoted from. */
#define HOOK(call) HOOK_AS(call, call)
#define HOOK_AS(call, function) \
    __attribute__((used, section("hooks"), aligned(sizeof(void *)))) static const Hook hook_##call = { \
        "vk" #call, (PFN_vkVoidFunction)(1 ? function : (PFN_vk##call)0)};

/* The promoted call where the program's version of Vulkan has it, else the extension's. */
#define EITHER(holder, call, suffix) ((holder)->next.call ? (holder)->next.call : (holder)->next.call##suffix)

static inline const void *find_next(const void *next, VkStructureType type)
{
    const VkBaseInStructure *item = next;
    while (item && item->sType != type)
        item = item->pNext;
    return item;
}

enum { VENDOR_GOOGLE = 0x1ae0 };

/* Whether it is lavapipe or SwiftShader. */
static inline bool is_software(const VkPhysicalDeviceProperties *properties)
{
    return properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU &&
           (properties->vendorID == VK_VENDOR_ID_MESA || properties->vendorID == VENDOR_GOOGLE);
}

static inline bool is_robust(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceFeatures2 *chained = find_next(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceFeatures *features = chained ? &chained->features : info->pEnabledFeatures;
    return features && features->robustBufferAccess;
}

/* table.c */

/* What a layer knows of each handle. `table_set` returns what the entry held, and NULL removes it. */
void *table_get(VkObjectType kind, const void *owner, uint64_t handle);
void *table_set(VkObjectType kind, const void *owner, uint64_t handle, void *value);
void table_drop(VkObjectType kind, const void *owner, void (*destroy)(void *)); /* all of its entries of that kind */

/* Hooks the destruction of an object whose entry is one block of memory. */
#define FREE_ON_DESTROY(Type, KIND) \
    static void Destroy##Type(VkDevice handle, Vk##Type object, const VkAllocationCallbacks *memory) \
    { \
        Device *device = device_of(handle); \
        free(table_set(VK_OBJECT_TYPE_##KIND, device, ID(object), NULL)); \
        device->next.Destroy##Type(handle, object, memory); \
    } \
    HOOK(Destroy##Type)

/* New memory is zeroed, unless it extends `old`. */
void *allocate(void *old, size_t size);
void *duplicate(const void *data, size_t size);

/* A growing array. One that is all zeros is empty. */
#define LIST(type) \
    struct { \
        type *items; \
        size_t length, room; \
    }
#define PUSH(list, ...) \
    do { \
        if ((list).length == (list).room) \
            (list).items = allocate((list).items, ((list).room = 2 * (list).room + 4) * sizeof *(list).items); \
        (list).items[(list).length++] = (__VA_ARGS__); \
    } while (0)
#define EACH(item, list) for (__auto_type item = (list).items; item && item < (list).items + (list).length; item++)

/* shader.c */

/* What a SPIR-V module is known by. These are never freed: pipelines outlive their modules. */
typedef struct {
    char sha256[65];
    char body[65];  /* the hash of what follows the execution modes, which programs patch at run time */
    char name[256]; /* the source file that its debug information names, or empty */
} Shader;

Shader *shader_new(const uint32_t *code, size_t size);
void sha256(const void *bytes, size_t size, char hex[65]);

/* source.c leaves `name`, which starts empty, as it is if the module names no file. */
void name_source(const uint32_t *code, size_t words, char *name, size_t room);

/* shell.c runs /bin/sh with this standard input, and waits for it. */
void run_shell(const char *const argv[], int input);

/* event.c writes the events of guest/protocol/witness.py. */

enum { MOST_TEXT = 1000, QUOTED = 6 * MOST_TEXT + 1 };

/* The start of a text, as it stands between JSON's quotes. It lives to the end of the block. */
#define JSON(text) quote(text, (char[QUOTED]){0})
const char *quote(const char *text, char quoted[QUOTED]);

/* The members of a JSON object that identify a shader, with a comma after them. */
void print_shader(FILE *text, const Shader *shader);

/* `fields` gives the members of the event's JSON object. A shader that is not NULL adds those that identify it. */
__attribute__((format(printf, 3, 4))) void send_event(const char *kind, const Shader *shader, const char *fields, ...);

/* The line that `send_event` would send. The caller frees it. */
char *event_line(const char *kind, const Shader *shader, const char *fields, va_list arguments);

/* Whether anyone listens. A program may take its channel away for work that is no part of a test. */
bool is_heard(void);
