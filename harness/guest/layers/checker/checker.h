/* The checker: a Vulkan layer that runs instrumented shaders, and judges what they did.
 *
 * It lies right above the driver, and works only on lavapipe and SwiftShader. Those have one queue, run its commands in
 * order, and take a pointer of the process as a device address. A submission is judged before vkQueueSubmit returns,
 * unless it waits for something that the program has yet to signal. */
#pragma once

#include "program.h"

/* What new memory holds under `uninitialized`; see guest/instrument/poison.py. */
#define POISON 0x7fe57fe5u

typedef struct Trace Trace;
typedef struct Queue Queue;
typedef struct Order Order;
typedef struct Races Races;

/* A part of a memory object. Its size is 0 where nothing is bound, or the layer does not know what. */
typedef struct {
    VkDeviceMemory memory;
    uint64_t start, size;
} Span;

typedef struct {
    Span span;
    VkDeviceAddress address; /* 0 until the program asks for it */
} Buffer;

/* What an invocation's atomics have put in order. */
typedef struct {
    uint32_t acquired;   /* it has seen all that came before this time */
    uint32_t fence_time; /* its atomics release all that came before this time */
} Clock;

/* A numbered invocation of a draw. */
typedef struct {
    uint32_t x, y; /* its pixel, or its vertex and its instance */
    Clock clock;
} Drawn;

/* Four bits for each colour attachment, as in VkColorComponentFlags. */
typedef uint32_t Components;
enum { MOST_COLOURS = 8 };

struct Own {
    pthread_mutex_t lock; /* held while submissions are judged, and for the lists here */
    bool races, uninitialized, bounds, sync, robust;
    bool contained;  /* the driver must be asked to keep accesses inside their buffers */
    bool incoherent; /* the program sees one more type of memory than the driver has */
    bool sparse;     /* it has made a sparse buffer or image */
    Trace *trace;    /* NULL on a device that cannot be checked; every hook then passes its call on */
    Queue *queue;
    Order *order;
    Races *races_state;
    LIST(Buffer *) addressed;
    LIST(Program *) submitted; /* those of the present submission */
    uint64_t turn;             /* counts the dispatches and the draws that have been judged */
    LIST(Drawn) drawn;         /* of the present draw, by their numbers */
    Components attached;       /* what the attachments of the present subpass have */
    uint32_t tags;
};

/* device.c */
bool is_on(const char *check);
bool can_check(VkPhysicalDevice physical);
void say_unchecked(const Shader *shader, const char *checks, const char *reason); /* `checks` NULL: all that are on */

/* robust.c */
void contain_device(VkDeviceCreateInfo *info, VkPhysicalDevicePipelineRobustnessFeatures *features);
void *contain_stage(VkPipelineShaderStageCreateInfo *stage);

/* program.c */
Program *program_for(Device *device, const Shader *shader, const uint32_t *code, size_t size,
                     VkShaderStageFlagBits stage, const char *entry, bool robust, const char *demands);

/* state.c: the state of a draw that tells what it fetches and what it stores. */
enum { MOST_ATTRIBUTES = 32 };

typedef struct {
    uint32_t binding, offset, size;
} Attribute;

typedef struct {
    Attribute attributes[MOST_ATTRIBUTES];
    uint32_t attribute_count;
    uint32_t per_instance; /* a bit for each binding */
    uint32_t strides[MOST_ATTRIBUTES];
    Components masks, disabled;
    unsigned parts; /* those that a pipeline sets */
} State;

void state_read(Device *device, State *state, const VkGraphicsPipelineCreateInfo *info);
void state_take(State *state, const State *other);
VkGraphicsPipelineLibraryFlagsEXT library_parts(const VkGraphicsPipelineCreateInfo *info);

/* pipelines.c */
typedef struct {
    Program *programs[SHADERS];
    const char *unchecked; /* why a stage has none */
    State state;
} Pipeline;

const Pipeline *pipeline_of(Device *device, VkObjectType kind, uint64_t handle);
void pipelines_free_all(Device *device);

/* buffers.c */
Span buffer_span(Device *device, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size);
const Buffer *buffer_at(Device *device, VkDeviceAddress address); /* with the lock held */

/* sets.c */
enum { MOST_SETS = 16 };

typedef struct {
    struct Set *set;
    const uint32_t *dynamic;
} BoundSet;

Span descriptor_span(const BoundSet sets[MOST_SETS], const Variable *variable, uint32_t element);
void sets_free_all(Device *device);

/* commands.c: a command buffer is a list of steps, which are played in order as each submission of it runs. */
typedef void Play(Device *device, const void *data);

typedef struct {
    Play *play;
    const void *data;
} Step;

/* What a command does to an event. */
typedef struct {
    VkEvent event;
    enum { SET_EVENT, RESET_EVENT, WAIT_FOR_EVENT } action;
} Gate;

typedef struct {
    LIST(Step) steps;
    LIST(Gate) gates;
    LIST(void *) owned;
    const Pipeline *bound[SHADERS];
    bool shader_objects;         /* those of a draw came from vkCmdBindShadersEXT */
    BoundSet sets[2][MOST_SETS]; /* by VkPipelineBindPoint */
    bool descriptor_buffers[2];
    uint16_t first_tag, last_tag; /* of its dispatches and draws, or 0 */
    State state;
    Span vertices[MOST_ATTRIBUTES], indices;
    uint32_t index_size;
    LIST(Step) endings; /* for the end of the render pass */
    const struct Pass *pass;
    const VkImageView *views; /* its attachments */
    uint32_t subpass;
} Commands;

Commands *commands_of(VkCommandBuffer handle);
void *commands_keep(Commands *commands, const void *data, size_t size); /* a copy that lives until the next recording */
void commands_add(VkCommandBuffer handle, Play *play, const void *data, size_t size);
void commands_add_tags(Commands *commands, uint16_t first, uint16_t last);
void commands_forget(VkCommandBuffer handle);
void commands_play(Device *device, VkCommandBuffer handle);
void say_repeated(Device *device, const void *nothing);

/* runs.c */
/* Where a draw gets one attribute from. */
typedef struct {
    Span span; /* from that of the first vertex on */
    uint32_t size, stride;
    bool per_instance;
} Stream;

/* A dispatch or a draw. */
typedef struct {
    const char *command;
    Program *programs[SHADERS];
    const char *unchecked;
    BoundSet sets[MOST_SETS];
    bool descriptor_buffers;
    uint16_t tag;
    bool has_arguments; /* the step before it reads them, or its indices, from a buffer */
    Components stored;  /* where there is an attachment for them */
    uint32_t stream_count;
    const Stream *streams;
} Run;

void add_run(VkCommandBuffer handle, VkPipelineBindPoint point, Run run); /* it fills in what is bound */

typedef struct {
    uint64_t start, end;
} Range;

typedef struct {
    const Site *site;
    Range range; /* from the first byte that it touched to the last */
} Reach;

/* The bytes that a shader really read, or wrote, through one descriptor. Offsets start at the memory object. */
typedef struct {
    const Program *program;
    VkDeviceMemory memory;
    Space space;
    bool write;
    LIST(Range) ranges; /* sorted, and apart */
    LIST(Reach) reaches;
} Touch;

typedef LIST(Touch) Touches;

/* reader.c */
typedef struct Reader Reader;
Reader *reader_new(Device *device, const Run *run, Program *program);
void reader_take(Reader *reader, const Record *record);
void reader_end(Reader *reader, Touches *touches);

/* vertices.c */
typedef struct Fetched Fetched;
void fetch_vertex(Fetched **fetched, const Run *run, uint32_t vertex, uint32_t instance);
void fetch_end(Fetched *fetched, const Run *run, Touches *touches);

/* order.c */
void order_run(Device *device, const Run *run, const Touches *touches);

/* scopes.c */
Order *order_new(void);
void order_free(Order *order);

/* transfers.c */
/* These read `count` pieces of `size` bytes, and say whether they have added a step. */
bool add_arguments(VkCommandBuffer handle, const char *command, VkBuffer buffer, uint64_t offset, uint64_t size,
                   uint32_t count, uint64_t stride);
bool add_indices(VkCommandBuffer handle, const char *command, uint32_t first, uint32_t count);

/* passes.c */
uint32_t colours_in(Device *device, VkRenderPass pass, uint32_t subpass);

/* memory.c and memory_types.c */
void memory_free_all(Device *device);
bool offers_incoherent(VkPhysicalDevice physical);

/* races.c */
void races_access(Device *device, Program *program, const Record *record, uint64_t memory, uint64_t offset);
void races_order(Device *device, Program *program, const Record *record);
void races_end(Device *device);
void races_free(Races *races);

/* findings.c */
__attribute__((format(printf, 6, 7))) void report(Device *device, Program *program, const Site *site, const char *check,
                                                  bool tentative, const char *message, ...);
void report_record(Device *device, Program *program, const Record *record, bool tentative);
void report_output(Device *device, Program *program, const Record *record, Components missing);
void note_submitted(Device *device, Program *program);
void report_submitted(Device *device);

/* Names an invocation of `program` on `device`. It lives to the end of the block. */
#define WHO(invocation) who(device, program, invocation, (char[64]){0})
const char *who(Device *device, const Program *program, uint32_t invocation, char text[64]);
Drawn *drawn_of(Device *device, uint32_t invocation);

/* trace.c */
Trace *trace_new(Device *device);
void trace_free(Device *device, Trace *trace);
uint64_t trace_address(const Trace *trace);
uint16_t trace_tag(Device *device, VkCommandBuffer commands, bool draws);
void trace_follow(Device *device, VkFence done); /* the submission that is now played ends with this fence */
bool trace_next(Device *device, uint16_t tag, Record *record);
void trace_end(Device *device, bool idle);
bool trace_fault(const void *address); /* for the handler of SIGSEGV: waits a little if the address is in a trace */

/* queue.c */
Queue *queue_new(void);
void queue_free(Device *device);
