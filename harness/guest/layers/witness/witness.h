/* The witness: a Vulkan layer that reports the work which a program submits, and the validation layer's errors.
 *
 * It is the first layer, so it sees the program's own shaders. What it needs of the device it gets from the driver
 * directly (see driver.c): the other layers judge the program, and must see nothing but the program. */
#pragma once

#include "../common/layer.h"

/* A few words of a buffer, as the device found them when a command ran. */
typedef struct Reading Reading;

/* Dispatches of one shader. They ran unless a reading says otherwise. */
typedef struct {
    const Shader *shader; /* NULL if it came without SPIR-V */
    uint64_t count;
    Reading *groups;    /* of an indirect dispatch */
    Reading *condition; /* of conditional rendering */
    bool generated;     /* the device makes the commands, so nothing is known of them */
} Work;

/* A place in a buffer, by the driver's handle. */
typedef struct {
    VkBuffer buffer;
    VkDeviceSize offset;
    enum { GROUPS, CONDITION, INVERTED_CONDITION } holds;
} Argument;

/* A command buffer. Vulkan has the program synchronise its use, so it needs no lock. */
typedef struct {
    VkCommandBuffer handle;
    VkCommandPool pool;
    size_t index; /* in its device's list */
    const Shader *bound;
    Argument predicate; /* has a buffer during conditional rendering */
    Reading *condition; /* of that predicate, once a dispatch has needed it */
    LIST(Work) work;
    LIST(Reading *) readings; /* those that it recorded itself; its work may also use its secondaries' */
} Commands;

/* An instance's `own`. */
typedef struct {
    VkDebugUtilsMessengerEXT messenger;
    PFN_vkGetPhysicalDeviceMemoryProperties driver_memory;
} InstanceOwn;

struct Own {
    VkuDeviceDispatchTable driver;
    VkPhysicalDeviceMemoryProperties memory; /* the driver's */
    pthread_mutex_t lock;                    /* for the lists */
    LIST(Shader *) shaders;
    LIST(Commands *) commands;
    LIST(struct Page *) pages;
    LIST(Reading *) spare;
    LIST(Work) awaited; /* submitted, with readings that the device has yet to make */
};

/* driver.c */
PFN_vkGetInstanceProcAddr driver_of_instance(const VkInstanceCreateInfo *info);
VkResult chain_to_driver(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *memory,
                         VkDevice *out, VkuDeviceDispatchTable *driver);

/* shaders.c */
const Shader *shader_of(Device *device, VkObjectType kind, uint64_t handle);

/* commands.c */
Commands *commands_of(VkCommandBuffer handle); /* NULL for one that a lower layer made */
void commands_add(Device *device, Commands *commands, Work work);
Reading *commands_read(Device *device, Commands *commands, Argument argument);
void commands_free_all(Device *device);

/* readings.c, all with the lock held */
typedef enum { NOT_YET, SKIPS, RUNS } Verdict;

Reading *reading_record(Device *device, VkCommandBuffer commands, Argument argument);
Verdict reading_verdict(const Reading *reading); /* RUNS for NULL */
void reading_clear(Reading *reading);
void readings_free(Device *device);

/* queue.c, with the lock held */
void report_finished(Device *device);
void stop_awaiting(Device *device, const Reading *reading);
