/* Vertex and index buffers. The vertex shader says which vertices it was given, so the bytes that are fetched are known
 * for any kind of draw. */
#include "bits.h"

struct Fetched {
    Bits bytes[MOST_ATTRIBUTES]; /* from the start of the first stream that lies in the same memory */
    Span spans[MOST_ATTRIBUTES];
    uint32_t shared[MOST_ATTRIBUTES]; /* for each stream, that first one */
};

/* Interleaved attributes are joined, so that a run of vertices is one run of bytes. */
static Fetched *fetched_new(const Run *run)
{
    Fetched *fetched = allocate(NULL, sizeof *fetched);
    for (uint32_t i = 0, first; i < run->stream_count; i++) {
        Span own = run->streams[i].span;
        for (first = 0; run->streams[first].span.memory != own.memory;)
            first++;
        Span all = first == i ? own : fetched->spans[first];
        uint64_t start = MIN(all.start, own.start), end = MAX(all.start + all.size, own.start + own.size);
        fetched->spans[fetched->shared[i] = first] = (Span){own.memory, start, end - start};
    }
    return fetched;
}

void fetch_vertex(Fetched **kept, const Run *run, uint32_t vertex, uint32_t instance)
{
    for (uint32_t i = 0; i < run->stream_count; i++) {
        Fetched *fetched = *kept ?: (*kept = fetched_new(run));
        const Stream *stream = &run->streams[i];
        Span all = fetched->spans[fetched->shared[i]];
        uint64_t offset = (uint64_t)stream->stride * (stream->per_instance ? instance : vertex),
                 start = stream->span.start - all.start + offset;
        if (stream->size && offset + stream->size <= stream->span.size)
            bits_add(&fetched->bytes[fetched->shared[i]], all.size, start, start + stream->size);
    }
}

void fetch_end(Fetched *fetched, const Run *run, Touches *touches)
{
    for (uint32_t i = 0; fetched && i < run->stream_count; i++) {
        Span all = fetched->spans[i];
        Touch touch = {.memory = all.memory, .space = VERTICES};
        for (Range each = {0}; bits_next(&fetched->bytes[i], &each);)
            PUSH(touch.ranges, (Range){all.start + each.start, all.start + each.end});
        if (touch.ranges.length)
            PUSH(*touches, touch);
        free(fetched->bytes[i].words);
    }
    free(fetched);
}

static void bind_vertices(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkBuffer *buffers,
                          const VkDeviceSize *offsets, const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
    Commands *commands = commands_of(handle);
    for (uint32_t i = 0; i < count && first + i < MOST_ATTRIBUTES; i++) {
        commands->vertices[first + i] =
            buffer_span(device_of(handle), buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
        if (strides)
            commands->state.strides[first + i] = strides[i];
    }
}

static void CmdBindVertexBuffers(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkBuffer *buffers,
                                 const VkDeviceSize *offsets)
{
    bind_vertices(handle, first, count, buffers, offsets, NULL, NULL);
    device_of(handle)->next.CmdBindVertexBuffers(handle, first, count, buffers, offsets);
}
HOOK(CmdBindVertexBuffers)

static void CmdBindVertexBuffers2(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkBuffer *buffers,
                                  const VkDeviceSize *offsets, const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
    bind_vertices(handle, first, count, buffers, offsets, sizes, strides);
    EITHER(device_of(handle), CmdBindVertexBuffers2, EXT)(handle, first, count, buffers, offsets, sizes, strides);
}
HOOK(CmdBindVertexBuffers2)
HOOK_AS(CmdBindVertexBuffers2EXT, CmdBindVertexBuffers2)

static void bind_indices(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                         VkIndexType type)
{
    Commands *commands = commands_of(handle);
    commands->indices = buffer_span(device_of(handle), buffer, offset, size);
    commands->index_size = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
}

static void CmdBindIndexBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkIndexType type)
{
    bind_indices(handle, buffer, offset, VK_WHOLE_SIZE, type);
    device_of(handle)->next.CmdBindIndexBuffer(handle, buffer, offset, type);
}
HOOK(CmdBindIndexBuffer)

static void CmdBindIndexBuffer2(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                                VkIndexType type)
{
    bind_indices(handle, buffer, offset, size, type);
    EITHER(device_of(handle), CmdBindIndexBuffer2, KHR)(handle, buffer, offset, size, type);
}
HOOK(CmdBindIndexBuffer2)
HOOK_AS(CmdBindIndexBuffer2KHR, CmdBindIndexBuffer2)
