/* The recorder saves each compute dispatch with all that it reads and writes. It is the lowest layer.
 *
 * It has the device stop before and after each dispatch, and reads the memory itself meanwhile. So it needs a device
 * that runs one queue in order, in the memory of the process, and that waits for the host as long as it takes. */
#pragma once

#include "../common/layer.h"

enum { MOST_SETS = 32, MOST_PUSHED = 256 };

typedef char Blob[65]; /* the SHA-256 of some bytes; empty if they were not saved */

/* A shader as a pipeline or a shader object holds it. It lives as long as its device. */
typedef struct {
    char *json;            /* the members of a Dispatch that it decides, with a comma after them */
    char *stage;           /* a Stage of guest/protocol/witness.py */
    LIST(uint64_t) places; /* the set and the binding of each variable, as the two halves of a number; in order */
    bool uses_addresses;
} Program;

/* A descriptor, as the program wrote it. Its handles are looked up when a dispatch runs, and may be stale by then. */
typedef struct {
    bool written, fixed_sampler;
    uint8_t byte; /* an inline uniform block has a slot for each */
    VkDescriptorType type;
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
    VkBufferView texels;
} Slot;

typedef struct {
    uint32_t number, count;
    uint32_t dynamic; /* the place of its first dynamic offset among the set's */
    LIST(Slot) slots; /* up to the last that was written, since a layout may have room for millions */
} Binding;

/* A layout is a set that has only its immutable samplers. */
typedef struct {
    uint32_t count, dynamic_count;
    bool for_pushing;
    Binding bindings[]; /* by number */
} Set;

typedef struct {
    VkDescriptorSet handle;
    Set *pushed; /* in place of the handle */
    uint32_t *dynamic;
    size_t dynamic_count;
} BoundSet;

/* What a command buffer has bound for compute. */
typedef struct {
    const Program *program; /* NULL if its shader came without SPIR-V */
    BoundSet sets[MOST_SETS];
    bool descriptor_buffers;
    uint8_t push[MOST_PUSHED];
    uint32_t push_size;
    VkConditionalRenderingBeginInfoEXT condition; /* there is none without a buffer */
    bool inherits_condition;
} State;

typedef struct {
    State state;
    uint32_t base[3], groups[3];
    VkBuffer indirect;
    VkDeviceSize indirect_offset;
} Dispatch;

/* A command buffer. Vulkan has the program synchronise its use, so it needs no lock. */
typedef struct {
    State state;
    bool secondary;
    LIST(Dispatch *) dispatches;
} Commands;

/* Bytes of an allocation. There are none where `memory` is null. */
typedef struct {
    VkDeviceMemory memory;
    VkDeviceSize offset, size;
} Span;

/* What is saved before a dispatch and again after it: a span, the texels of a view, or what cannot change. */
typedef struct {
    Span span;
    VkImageView view;
    Blob constant;
} Region;

/* The entry of the dispatch that is running. */
typedef struct {
    uint64_t number; /* 0 if there is none */
    FILE *text;
    LIST(Region) regions; /* in the order of their places in the text */
    LIST(const char *) problems;
} Entry;

struct Own {
    pthread_mutex_t lock; /* for the tables of the device's objects, and for the lists here */
    struct Stops *stops;  /* NULL on a device that is not recorded */
    bool robust;
    LIST(Program *) programs;
    LIST(VkBuffer) addressed;
    Entry entry;
};

/* device.c. `keep` takes the lock, and has the table hold a copy of the value, or nothing if that is NULL. */
void keep(Device *device, VkObjectType kind, uint64_t handle, const void *value, size_t size);
#define KEEP(KIND, handle, value) keep(device, VK_OBJECT_TYPE_##KIND, ID(handle), &(value), sizeof(value))
#define KEPT(KIND, handle) table_get(VK_OBJECT_TYPE_##KIND, device, ID(handle))
#define FORGET_ON(call, Type, KIND) \
    static void call(VkDevice handle, Vk##Type object, const VkAllocationCallbacks *memory) \
    { \
        keep(device_of(handle), VK_OBJECT_TYPE_##KIND, ID(object), NULL, 0); \
        device_of(handle)->next.call(handle, object, memory); \
    } \
    HOOK(call)

/* Hooks the calls that bind memory to a buffer or to an image. */
#define BIND_HOOKS(Type, member, note) \
    static VkResult Bind##Type##Memory(VkDevice handle, Vk##Type object, VkDeviceMemory memory, VkDeviceSize offset) \
    { \
        note(device_of(handle), object, memory, offset); \
        return device_of(handle)->next.Bind##Type##Memory(handle, object, memory, offset); \
    } \
    static VkResult Bind##Type##Memory2(VkDevice handle, uint32_t count, const VkBind##Type##MemoryInfo *infos) \
    { \
        for (uint32_t i = 0; i < count; i++) \
            note(device_of(handle), infos[i].member, infos[i].memory, infos[i].memoryOffset); \
        return EITHER(device_of(handle), Bind##Type##Memory2, KHR)(handle, count, infos); \
    } \
    HOOK(Bind##Type##Memory) \
    HOOK(Bind##Type##Memory2) \
    HOOK_AS(Bind##Type##Memory2KHR, Bind##Type##Memory2)

/* The name of an enumeration's value, where vk_enum_string_helper.h is included. */
#define UNPREFIXED(Type, value, prefix) unprefixed(string_##Type(value), prefix)
static inline const char *unprefixed(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) ? "UNKNOWN" : name + strlen(prefix);
}

/* journal.c writes the events of guest/protocol/journal.py, and the blobs. */
bool journal_open(void); /* false if this process is not to be recorded */
uint64_t journal_process(void);
uint64_t journal_number(void); /* for a new entry, allocation or image */
bool journal_admits(void);     /* one more dispatch; if not, that is counted */
__attribute__((format(printf, 2, 3))) void journal_write(const char *event, const char *fields, ...);
uint64_t journal_begin(const Program *program, const char *members, const char *end); /* returns its number */
void journal_omit(const char *reason);
const char *blob_save(const void *bytes, size_t size, Blob blob); /* the result is why it was not saved */
const char *blob_misfit(size_t size);                             /* why none of that size can be, if so */
/* As `blob_save`, with the lock held. It need not hash bytes which are those that it last got for that `place`. */
const char *blob_save_again(Device *device, const void *place, const void *bytes, size_t size, Blob blob);
void print_hex(FILE *text, const void *bytes, size_t size);
FILE *text_open(char **text);

/* stops.c */
struct Stops *stops_new(Device *device);
void stops_free(Device *device);
void stop_at(VkCommandBuffer handle, const Dispatch *before); /* NULL for the stop after a dispatch */

/* entries.c, with the lock held, while the device has stopped */
void entry_begin(Device *device, const Dispatch *dispatch);
void entry_end(Device *device);
void entry_problem(Device *device, const char *problem); /* NULL is none */
bool entry_save(Device *device, Region region, Blob blob);

/* descriptors.c prints the list of a dispatch's descriptors into the entry. */
void print_descriptors(Device *device, const State *state);

/* programs.c */
void programs_free(Device *device);

/* sets.c */
Set *set_copy(const Set *set);
void set_free(void *set);
const Binding *binding_of(const Set *set, uint32_t number);
void set_write(Set *set, const VkWriteDescriptorSet *write);
void set_write_template(Device *device, Set *set, VkDescriptorUpdateTemplate template, const void *data);
bool template_is_for_compute(Device *device, VkDescriptorUpdateTemplate template);
const Set *pushed_layout_in(Device *device, const VkPipelineLayoutCreateInfo *info);
void sets_free(Device *device);

/* commands.c */
State *state_of(VkCommandBuffer handle);
void bound_set_clear(BoundSet *bound);
void commands_free(void *commands);

/* buffers.c, with the lock held. A span is cut to its buffer. */
const char *span_bytes(Device *device, Span span); /* NULL if it has no memory */
Span buffer_span(Device *device, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size);
const char *span_save(Device *device, Span span, Blob blob);
/* These print a BufferRange into the entry, after `lead`, or return false and print nothing. */
bool print_buffer(Device *device, const char *lead, VkDescriptorBufferInfo info);
bool print_texel_buffer(Device *device, const char *lead, VkBufferView view);
void print_addressed(Device *device);

/* images.c, likewise */
size_t texel_size(VkFormat format);
const char *format_name(VkFormat format);
const char *view_save(Device *device, VkImageView view, Blob blob);
bool print_view(Device *device, const char *lead, VkImageView view);

/* samplers.c prints the member `sampler`, with a comma before it. */
void print_sampler(Device *device, VkSampler sampler);
