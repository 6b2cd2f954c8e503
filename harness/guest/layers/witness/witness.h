/* The witness: a Vulkan layer that reports the work which a program submits, and the validation layer's errors.
 *
 * It is the first layer, so it sees the program's own shaders. What it needs of the device it gets from the driver
 * directly (see driver.c): the other layers judge the program, and must see nothing but the program. */
#pragma once

#include "../common/layer.h"

typedef struct {
    const Shader *shader; /* NULL if it came without SPIR-V */
    VkFlags64 stage;      /* wide, so that the structure has no padding and compares as bytes */
} Stage;

typedef LIST(Stage) Stages;

/* The modules that run together. A device keeps one of each until it is destroyed, so equal ones are the same. */
typedef struct {
    size_t length;
    Stage stages[];
} Program;

typedef const VkStridedDeviceAddressRegionKHR *Table; /* of shader bindings */

/* A few words of the program's buffers, as the device found them when a command ran. */
typedef struct Reading Reading;

/* A range that only the device can read. There is none where `buffer`, the driver's handle, is null. */
typedef struct {
    VkBuffer buffer;
    VkDeviceSize offset, size;
    Reading *reading; /* NULL until the copy has been recorded */
    size_t at;        /* of the copy, in words from the reading's start */
} Argument;

typedef enum { DISPATCH, DRAW, TRACE, GENERATED } Kind;
enum { RECORDS, NUMBER, CONDITION, ARGUMENTS };

/* Commands of one kind with one program. They ran unless an argument says otherwise. */
typedef struct {
    Kind kind;
    const Program *program;
    uint64_t count;                /* with records, how many of those there are at most */
    Argument arguments[ARGUMENTS]; /* an indirect command's records, their number, conditional rendering's predicate */
    uint32_t stride, sizes;        /* the words from one record to the next, and how many at its start are sizes */
    uint64_t least;                /* a record does work if none of its sizes is less */
    bool inverted;                 /* of the predicate */
} Work;

typedef LIST(Work) Works;

typedef struct {
    const Program *compute, *tracing;
    const Program *graphics; /* the pipeline's; NULL where shader objects are bound */
    Stage objects[8];        /* the graphics ones, by the number of their stage's bit */
    bool discards;           /* rasterizer discard is on */
    const Program *drawing;  /* what a draw runs; NULL until one has asked */
} Bound;

/* A command buffer. Vulkan has the program synchronise its use, so it needs no lock. */
typedef struct {
    VkCommandBuffer handle;
    VkCommandPool pool;
    bool secondary;
    size_t index; /* in its device's list */
    Bound bound;
    Argument predicate; /* during conditional rendering */
    bool inverted;
    bool continues;                          /* all of it lies in a render pass of its primary */
    enum { NO_PASS, SUSPENDED, ENDED } pass; /* how its last dynamic render pass ends */
    Works work, unread;                      /* the second has arguments that could not be copied yet */
    const Program *last;                     /* of its last command that may do work */
    VkCommandBuffer sequel;                  /* the witness's own, for what was still unread at the end */
    VkCommandPool sequel_pool;
    LIST(Reading *) readings; /* those that it recorded itself; its work may also use its secondaries' */
} Commands;

/* An instance's `own`. */
typedef struct {
    VkDebugUtilsMessengerEXT messenger;
    PFN_vkGetPhysicalDeviceMemoryProperties driver_memory;
} InstanceOwn;

enum { READING_SIZES = 28 };

struct Own {
    VkuDeviceDispatchTable driver;
    VkPhysicalDeviceMemoryProperties memory; /* the driver's */
    pthread_mutex_t lock;                    /* for all that follows */
    void *programs;                          /* a tree of search.h */
    LIST(Shader *) shaders;
    LIST(Commands *) commands;
    LIST(struct Page *) pages;
    LIST(Reading *) spare[READING_SIZES];
    LIST(struct Addressed *) addressed;
    Works awaited; /* submitted, with readings that the device has yet to make */
    _Atomic size_t sequels;
};

/* driver.c */

/* As HOOK, but for a call as the driver gets it from the lowest layer. */
#define LOWER(call) \
    __attribute__((used, section("lower"), aligned(sizeof(void *)))) static const Hook lower_##call = { \
        "vk" #call, (PFN_vkVoidFunction)(1 ? call : (PFN_vk##call)0)};

const VkuDeviceDispatchTable *driver_of(const void *object);
PFN_vkGetInstanceProcAddr driver_of_instance(const VkInstanceCreateInfo *info);
VkResult chain_to_driver(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *memory,
                         VkDevice *out, VkuDeviceDispatchTable *driver);

/* buffers.c */
Argument argument_at(Device *device, VkDeviceAddress address, VkDeviceSize size); /* none if no buffer holds that */
void buffers_free(Device *device);

/* programs.c */
const Program *program_of(Device *device, const Stage *stages, size_t length);
char *program_json(const Program *program); /* the caller frees it */
void programs_free(Device *device);

/* shaders.c */
Stage stage_of(Device *device, const VkPipelineShaderStageCreateInfo *info);
const Shader *shader_of_object(Device *device, VkShaderEXT object);
void shaders_free(Device *device);

/* pipelines.c */
typedef struct {
    const Program *program;
    enum { DISCARD_UNSET, DISCARD_OFF, DISCARD_ON } discard; /* unset where it is dynamic, or another library's */
} Pipeline;

const Pipeline *pipeline_of(Device *device, VkPipeline handle);
void pipelines_free(Device *device);

/* binding.c */
const Program *bound_for(Device *device, Bound *bound, Kind kind);

/* commands.c */
Commands *commands_of(VkCommandBuffer handle); /* NULL for one that a lower layer made */
void commands_free_all(Device *device);

/* work.c */
void work_record(VkCommandBuffer handle, Work work); /* it gets the bound program, and the predicate */
void work_add(Commands *commands, Work work);
void work_read(Device *device, Commands *commands, VkCommandBuffer into); /* has the device copy all that is unread */
bool work_is_sure(const Work *work);
bool work_done(const Work *work, uint64_t *count); /* false until the device has made its readings */

/* sequels.c */
void sequel_record(Device *device, Commands *commands);
void sequel_free(Device *device, Commands *commands);

/* readings.c. Those that take the device need its lock. */
Reading *reading_record(Device *device, VkCommandBuffer into, Works *works); /* NULL if there is no memory for it */
const volatile uint32_t *reading_words(const Reading *reading);              /* NULL until the device has made it */
void reading_clear(Reading *reading);
void reading_release(Device *device, Reading *reading);
void readings_free(Device *device);

/* queue.c, with the lock held */
void report_finished(Device *device);
void stop_awaiting(Device *device, const Reading *reading);
