/* The commands that choose the shader, the descriptors and the push constants of the next dispatch. */
#include "recorder.h"

#define IS_COMPUTE(point) ((point) == VK_PIPELINE_BIND_POINT_COMPUTE)
#define HAS_COMPUTE(stages) ((stages) & VK_SHADER_STAGE_COMPUTE_BIT)

static void bind_program(VkCommandBuffer handle, VkObjectType kind, uint64_t object)
{
    const Program *const *kept = table_get(kind, device_of(handle), object);
    state_of(handle)->program = kept ? *kept : NULL;
}

static void CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    if (IS_COMPUTE(point))
        bind_program(handle, VK_OBJECT_TYPE_PIPELINE, ID(pipeline));
    device_of(handle)->next.CmdBindPipeline(handle, point, pipeline);
}
HOOK(CmdBindPipeline)

static void CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                              const VkShaderEXT *shaders)
{
    for (uint32_t i = 0; shaders && i < count; i++)
        if (HAS_COMPUTE(stages[i]))
            bind_program(handle, VK_OBJECT_TYPE_SHADER_EXT, ID(shaders[i]));
    device_of(handle)->next.CmdBindShadersEXT(handle, count, stages, shaders);
}
HOOK(CmdBindShadersEXT)

static void push_constants(VkCommandBuffer handle, VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                           const void *values)
{
    State *state = state_of(handle);
    if (HAS_COMPUTE(stages) && offset < MOST_PUSHED) {
        size = MIN(size, MOST_PUSHED - offset);
        memcpy(state->push + offset, values, size);
        state->push_size = MAX(state->push_size, offset + size);
    }
}

static void CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
                             uint32_t offset, uint32_t size, const void *values)
{
    push_constants(handle, stages, offset, size, values);
    device_of(handle)->next.CmdPushConstants(handle, layout, stages, offset, size, values);
}
HOOK(CmdPushConstants)

static void bind_sets(VkCommandBuffer handle, const VkBindDescriptorSetsInfo *info)
{
    Device *device = device_of(handle);
    for (uint32_t i = 0, used = 0; i < info->descriptorSetCount && info->firstSet + i < MOST_SETS; i++) {
        const Set *set = KEPT(DESCRIPTOR_SET, info->pDescriptorSets[i]);
        BoundSet *bound = &state_of(handle)->sets[info->firstSet + i];
        bound_set_clear(bound);
        bound->handle = info->pDescriptorSets[i];
        if ((bound->dynamic_count = set ? MIN(set->dynamic_count, info->dynamicOffsetCount - used) : 0))
            bound->dynamic = duplicate(info->pDynamicOffsets + used, bound->dynamic_count * sizeof *bound->dynamic);
        used += bound->dynamic_count;
    }
}

static void CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                                  uint32_t first, uint32_t count, const VkDescriptorSet *sets, uint32_t dynamic_count,
                                  const uint32_t *dynamic)
{
    if (IS_COMPUTE(point))
        bind_sets(handle, &(VkBindDescriptorSetsInfo){.firstSet = first, count, sets, dynamic_count, dynamic});
    device_of(handle)->next.CmdBindDescriptorSets(handle, point, layout, first, count, sets, dynamic_count, dynamic);
}
HOOK(CmdBindDescriptorSets)

static VkSampler fixed_sampler(const Binding *binding, size_t element)
{
    const Slot *slot = element < binding->slots.length ? &binding->slots.items[element] : NULL;
    return slot && slot->fixed_sampler ? slot->image.sampler : VK_NULL_HANDLE;
}

static bool is_alike(const Set *set, const Set *layout)
{
    bool alike = set && set->count == layout->count;
    for (uint32_t i = 0; alike && i < set->count; i++) {
        const Binding *own = &set->bindings[i], *other = &layout->bindings[i];
        alike = own->number == other->number && own->count == other->count;
        for (size_t j = 0; alike && j < MAX(own->slots.length, other->slots.length); j++)
            alike = fixed_sampler(own, j) == fixed_sampler(other, j);
    }
    return alike;
}

/* A push adds to what was pushed before, unless the layout is another. */
static Set *pushed_set(VkCommandBuffer handle, VkPipelineLayout given, const void *next, uint32_t index)
{
    Device *device = device_of(handle);
    const Set *layout = given
                            ? KEPT(PIPELINE_LAYOUT, given)
                            : pushed_layout_in(device, find_next(next, VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO));
    if (!layout || index >= MOST_SETS)
        return NULL;
    BoundSet *bound = &state_of(handle)->sets[index];
    if (!is_alike(bound->pushed, layout)) {
        bound_set_clear(bound);
        bound->pushed = set_copy(layout);
    }
    return bound->pushed;
}

static void push_writes(VkCommandBuffer handle, const VkPushDescriptorSetInfo *info)
{
    Set *set = pushed_set(handle, info->layout, info->pNext, info->set);
    for (uint32_t i = 0; i < info->descriptorWriteCount; i++)
        set_write(set, &info->pDescriptorWrites[i]);
}

static void CmdPushDescriptorSet(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                                 uint32_t index, uint32_t count, const VkWriteDescriptorSet *writes)
{
    if (IS_COMPUTE(point))
        push_writes(handle, &(VkPushDescriptorSetInfo){.layout = layout, index, count, writes});
    EITHER(device_of(handle), CmdPushDescriptorSet, KHR)(handle, point, layout, index, count, writes);
}
HOOK(CmdPushDescriptorSet)
HOOK_AS(CmdPushDescriptorSetKHR, CmdPushDescriptorSet)

static void push_template(VkCommandBuffer handle, const VkPushDescriptorSetWithTemplateInfo *info)
{
    Device *device = device_of(handle);
    if (template_is_for_compute(device, info->descriptorUpdateTemplate))
        set_write_template(device, pushed_set(handle, info->layout, info->pNext, info->set),
                           info->descriptorUpdateTemplate, info->pData);
}

static void CmdPushDescriptorSetWithTemplate(VkCommandBuffer handle, VkDescriptorUpdateTemplate template,
                                             VkPipelineLayout layout, uint32_t index, const void *data)
{
    push_template(handle,
                  &(VkPushDescriptorSetWithTemplateInfo){.descriptorUpdateTemplate = template, layout, index, data});
    EITHER(device_of(handle), CmdPushDescriptorSetWithTemplate, KHR)(handle, template, layout, index, data);
}
HOOK(CmdPushDescriptorSetWithTemplate)
HOOK_AS(CmdPushDescriptorSetWithTemplateKHR, CmdPushDescriptorSetWithTemplate)

/* The forms of these commands that take a structure. */
#define SECOND(call, action) \
    static void Cmd##call##2(VkCommandBuffer handle, const Vk##call##Info *info) \
    { \
        action; \
        EITHER(device_of(handle), Cmd##call##2, KHR)(handle, info); \
    } \
    HOOK(Cmd##call##2) \
    HOOK_AS(Cmd##call##2KHR, Cmd##call##2)
SECOND(PushConstants, push_constants(handle, info->stageFlags, info->offset, info->size, info->pValues))
SECOND(BindDescriptorSets, if (HAS_COMPUTE(info->stageFlags)) bind_sets(handle, info))
SECOND(PushDescriptorSet, if (HAS_COMPUTE(info->stageFlags)) push_writes(handle, info))
SECOND(PushDescriptorSetWithTemplate, push_template(handle, info))

static void CmdBindDescriptorBuffersEXT(VkCommandBuffer handle, uint32_t count,
                                        const VkDescriptorBufferBindingInfoEXT *infos)
{
    State *state = state_of(handle);
    for (int i = 0; i < MOST_SETS; i++)
        if (state->sets[i].handle)
            bound_set_clear(&state->sets[i]);
    state->descriptor_buffers = true;
    device_of(handle)->next.CmdBindDescriptorBuffersEXT(handle, count, infos);
}
HOOK(CmdBindDescriptorBuffersEXT)
