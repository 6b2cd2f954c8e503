/* The commands that choose the descriptors of the next dispatch or draw. */
#include "sets.h"

#define GRAPHICS_STAGES (VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT)

/* The bind points that are followed are the first two. The newer commands name them by their stages. */
#define EACH_POINT(point, stages) \
    for (VkPipelineBindPoint point = 0; point <= VK_PIPELINE_BIND_POINT_COMPUTE; point++) \
        if ((stages) & (point == VK_PIPELINE_BIND_POINT_COMPUTE ? VK_SHADER_STAGE_COMPUTE_BIT : GRAPHICS_STAGES))

static void bind_sets(VkCommandBuffer handle, VkPipelineBindPoint point, uint32_t first, uint32_t count,
                      const VkDescriptorSet *sets, uint32_t dynamic_count, const uint32_t *dynamic)
{
    Commands *commands = commands_of(handle);
    const uint32_t *kept = commands_keep(commands, dynamic, dynamic_count * sizeof *dynamic);
    for (uint32_t i = 0, used = 0; i < count && first + i < MOST_SETS; i++) {
        Set *set = table_get(VK_OBJECT_TYPE_DESCRIPTOR_SET, device_of(handle), ID(sets[i]));
        uint32_t own = set ? set->dynamic_count : 0;
        commands->sets[point][first + i] = (BoundSet){set, own && used + own <= dynamic_count ? kept + used : NULL};
        used += own;
    }
    commands->descriptor_buffers[point] = false;
}

static void CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                                  uint32_t first, uint32_t count, const VkDescriptorSet *sets, uint32_t dynamic_count,
                                  const uint32_t *dynamic)
{
    if (point <= VK_PIPELINE_BIND_POINT_COMPUTE)
        bind_sets(handle, point, first, count, sets, dynamic_count, dynamic);
    device_of(handle)->next.CmdBindDescriptorSets(handle, point, layout, first, count, sets, dynamic_count, dynamic);
}
HOOK(CmdBindDescriptorSets)

static void CmdBindDescriptorSets2(VkCommandBuffer handle, const VkBindDescriptorSetsInfo *info)
{
    EACH_POINT(point, info->stageFlags)
        bind_sets(handle, point, info->firstSet, info->descriptorSetCount, info->pDescriptorSets,
                  info->dynamicOffsetCount, info->pDynamicOffsets);
    EITHER(device_of(handle), CmdBindDescriptorSets2, KHR)(handle, info);
}
HOOK(CmdBindDescriptorSets2)
HOOK_AS(CmdBindDescriptorSets2KHR, CmdBindDescriptorSets2)

/* A new set for each push, since earlier commands keep the old. It starts with what was pushed before. */
static Set *pushed_set(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout, const void *next,
                       uint32_t index)
{
    Device *device = device_of(handle);
    Commands *commands = commands_of(handle);
    const VkPipelineLayoutCreateInfo *given = find_next(next, VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    const Set *shape = layout || !given
                           ? layout_in(device, layout, index)
                           : table_get(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, device, ID(given->pSetLayouts[index]));
    if (!shape || index >= MOST_SETS)
        return NULL;
    Set *old = commands->sets[point][index].set, *set = set_new(shape);
    if (old && old->binding_count == shape->binding_count && !memcmp(old, shape, layout_size(shape)))
        memcpy(set, old, set_size(set));
    PUSH(commands->owned, set);
    commands->sets[point][index] = (BoundSet){set, NULL};
    return set;
}

static void push(VkCommandBuffer handle, Set *set, uint32_t count, const VkWriteDescriptorSet *writes)
{
    for (uint32_t i = 0; i < count; i++)
        set_write(device_of(handle), set, &writes[i]);
}

static void CmdPushDescriptorSet(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                                 uint32_t index, uint32_t count, const VkWriteDescriptorSet *writes)
{
    if (point <= VK_PIPELINE_BIND_POINT_COMPUTE)
        push(handle, pushed_set(handle, point, layout, NULL, index), count, writes);
    EITHER(device_of(handle), CmdPushDescriptorSet, KHR)(handle, point, layout, index, count, writes);
}
HOOK(CmdPushDescriptorSet)
HOOK_AS(CmdPushDescriptorSetKHR, CmdPushDescriptorSet)

static void CmdPushDescriptorSet2(VkCommandBuffer handle, const VkPushDescriptorSetInfo *info)
{
    EACH_POINT(point, info->stageFlags)
        push(handle, pushed_set(handle, point, info->layout, info->pNext, info->set), info->descriptorWriteCount,
             info->pDescriptorWrites);
    EITHER(device_of(handle), CmdPushDescriptorSet2, KHR)(handle, info);
}
HOOK(CmdPushDescriptorSet2)
HOOK_AS(CmdPushDescriptorSet2KHR, CmdPushDescriptorSet2)

static void push_template(VkCommandBuffer handle, VkDescriptorUpdateTemplate template, VkPipelineLayout layout,
                          const void *next, uint32_t index, const void *data)
{
    Device *device = device_of(handle);
    const Template *own = table_get(VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, device, ID(template));
    if (own->point <= VK_PIPELINE_BIND_POINT_COMPUTE)
        set_write_template(device, pushed_set(handle, own->point, layout, next, index), own, data);
}

static void CmdPushDescriptorSetWithTemplate(VkCommandBuffer handle, VkDescriptorUpdateTemplate template,
                                             VkPipelineLayout layout, uint32_t index, const void *data)
{
    push_template(handle, template, layout, NULL, index, data);
    EITHER(device_of(handle), CmdPushDescriptorSetWithTemplate, KHR)(handle, template, layout, index, data);
}
HOOK(CmdPushDescriptorSetWithTemplate)
HOOK_AS(CmdPushDescriptorSetWithTemplateKHR, CmdPushDescriptorSetWithTemplate)

static void CmdPushDescriptorSetWithTemplate2(VkCommandBuffer handle, const VkPushDescriptorSetWithTemplateInfo *info)
{
    push_template(handle, info->descriptorUpdateTemplate, info->layout, info->pNext, info->set, info->pData);
    EITHER(device_of(handle), CmdPushDescriptorSetWithTemplate2, KHR)(handle, info);
}
HOOK(CmdPushDescriptorSetWithTemplate2)
HOOK_AS(CmdPushDescriptorSetWithTemplate2KHR, CmdPushDescriptorSetWithTemplate2)

static void CmdBindDescriptorBuffersEXT(VkCommandBuffer handle, uint32_t count,
                                        const VkDescriptorBufferBindingInfoEXT *infos)
{
    Commands *commands = commands_of(handle);
    memset(commands->sets, 0, sizeof commands->sets);
    commands->descriptor_buffers[0] = commands->descriptor_buffers[1] = true;
    device_of(handle)->next.CmdBindDescriptorBuffersEXT(handle, count, infos);
}
HOOK(CmdBindDescriptorBuffersEXT)
