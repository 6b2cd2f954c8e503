/* Follows which buffer or image each descriptor stands for. An entry stays until the driver hands its handle out again.
 */
#include "sets.h"
#include "images.h"

typedef struct {
    Set *sets[MOST_SETS];
} PipelineLayout;

static bool is_dynamic(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

static bool is_buffer(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER || is_dynamic(type);
}

static bool is_image(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE || type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
           type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

static bool is_followed(VkDescriptorType type)
{
    return is_buffer(type) || is_image(type) || type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
}

static const Binding *binding_of(const Set *set, uint32_t number)
{
    for (uint32_t i = 0; set && i < set->binding_count; i++)
        if (set->bindings[i].number == number)
            return &set->bindings[i];
    return NULL;
}

static Span *descriptor(Set *set, uint32_t number, uint32_t element)
{
    const Binding *binding = binding_of(set, number);
    if (!binding || element >= set->descriptor_count - binding->first)
        return NULL;
    return (Span *)((char *)set + layout_size(set)) + binding->first + element;
}

Span descriptor_span(const BoundSet sets[MOST_SETS], const Variable *variable, uint32_t element)
{
    const BoundSet *bound = &sets[variable->set % MOST_SETS];
    const Binding *binding = binding_of(bound->set, variable->binding);
    if (!binding || element >= binding->count)
        return (Span){0};
    Span span = *descriptor(bound->set, variable->binding, element);
    if (binding->dynamic >= 0 && bound->dynamic)
        span.start += bound->dynamic[binding->dynamic + element];
    return span;
}

Set *set_new(const Set *layout) { return memcpy(allocate(NULL, set_size(layout)), layout, layout_size(layout)); }

const Set *layout_in(Device *device, VkPipelineLayout handle, uint32_t index)
{
    const PipelineLayout *layout = table_get(VK_OBJECT_TYPE_PIPELINE_LAYOUT, device, ID(handle));
    return layout && index < MOST_SETS ? layout->sets[index] : NULL;
}

static void write_one(Device *device, Set *set, uint32_t binding, uint32_t element, VkDescriptorType type,
                      const void *given)
{
    union {
        VkDescriptorBufferInfo buffer;
        VkDescriptorImageInfo image;
    } info;
    memcpy(&info, given, sizeof info); /* a template's data need not be aligned */
    Span *span = descriptor(set, binding, element);
    if (span)
        *span = is_image(type) ? view_span(device, info.image.imageView)
                               : buffer_span(device, info.buffer.buffer, info.buffer.offset, info.buffer.range);
}

void set_write(Device *device, Set *set, const VkWriteDescriptorSet *write)
{
    for (uint32_t i = 0; is_followed(write->descriptorType) && i < write->descriptorCount; i++)
        write_one(device, set, write->dstBinding, write->dstArrayElement + i, write->descriptorType,
                  is_image(write->descriptorType) ? (const void *)&write->pImageInfo[i] : &write->pBufferInfo[i]);
}

void set_write_template(Device *device, Set *set, const Template *template, const void *data)
{
    for (const VkDescriptorUpdateTemplateEntry *entry = template->entries; entry < template->entries + template->count;
         entry++)
        for (uint32_t i = 0; is_followed(entry->descriptorType) && i < entry->descriptorCount; i++)
            write_one(device, set, entry->dstBinding, entry->dstArrayElement + i, entry->descriptorType,
                      (const char *)data + entry->offset + i * entry->stride);
}

static int by_number(const void *a, const void *b)
{
    uint32_t left = ((const Binding *)a)->number, right = ((const Binding *)b)->number;
    return (left > right) - (left < right);
}

static VkResult CreateDescriptorSetLayout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *info,
                                          const VkAllocationCallbacks *memory, VkDescriptorSetLayout *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreateDescriptorSetLayout(handle, info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    Set *layout = allocate(NULL, sizeof *layout + info->bindingCount * sizeof(Binding));
    for (const VkDescriptorSetLayoutBinding *each = info->pBindings;
         each && each < info->pBindings + info->bindingCount; each++)
        if (is_followed(each->descriptorType))
            layout->bindings[layout->binding_count++] =
                (Binding){each->binding, each->descriptorCount, 0, is_dynamic(each->descriptorType) ? 0 : -1};
    qsort(layout->bindings, layout->binding_count, sizeof(Binding), by_number);
    for (Binding *binding = layout->bindings; binding < layout->bindings + layout->binding_count; binding++) {
        binding->first = layout->descriptor_count;
        layout->descriptor_count += binding->count;
        if (binding->dynamic >= 0) {
            binding->dynamic = layout->dynamic_count;
            layout->dynamic_count += binding->count;
        }
    }
    free(table_set(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, device, ID(*out), layout));
    return result;
}
HOOK(CreateDescriptorSetLayout)

static void layout_free(void *data)
{
    PipelineLayout *layout = data;
    for (int i = 0; layout && i < MOST_SETS; i++)
        free(layout->sets[i]);
    free(layout);
}

void sets_free_all(Device *device)
{
    table_drop(VK_OBJECT_TYPE_PIPELINE_LAYOUT, device, layout_free);
    table_drop(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, device, free);
    table_drop(VK_OBJECT_TYPE_DESCRIPTOR_SET, device, free);
    table_drop(VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, device, free);
}

static VkResult CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                                     const VkAllocationCallbacks *memory, VkPipelineLayout *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreatePipelineLayout(handle, info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    PipelineLayout *layout = allocate(NULL, sizeof *layout);
    for (uint32_t i = 0; i < MIN(info->setLayoutCount, MOST_SETS); i++) {
        const Set *set = table_get(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, device, ID(info->pSetLayouts[i]));
        layout->sets[i] = set ? duplicate(set, layout_size(set)) : NULL;
    }
    layout_free(table_set(VK_OBJECT_TYPE_PIPELINE_LAYOUT, device, ID(*out), layout));
    return result;
}
HOOK(CreatePipelineLayout)

static VkResult AllocateDescriptorSets(VkDevice handle, const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.AllocateDescriptorSets(handle, info, out);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->descriptorSetCount; i++) {
        const Set *layout = table_get(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, device, ID(info->pSetLayouts[i]));
        free(table_set(VK_OBJECT_TYPE_DESCRIPTOR_SET, device, ID(out[i]), layout ? set_new(layout) : NULL));
    }
    return result;
}
HOOK(AllocateDescriptorSets)

static Set *set_of(Device *device, VkDescriptorSet handle)
{
    return table_get(VK_OBJECT_TYPE_DESCRIPTOR_SET, device, ID(handle));
}

static void UpdateDescriptorSets(VkDevice handle, uint32_t write_count, const VkWriteDescriptorSet *writes,
                                 uint32_t copy_count, const VkCopyDescriptorSet *copies)
{
    Device *device = device_of(handle);
    for (uint32_t i = 0; i < write_count; i++)
        set_write(device, set_of(device, writes[i].dstSet), &writes[i]);
    for (uint32_t i = 0; i < copy_count; i++)
        for (uint32_t j = 0; j < copies[i].descriptorCount; j++) {
            Span *from =
                descriptor(set_of(device, copies[i].srcSet), copies[i].srcBinding, copies[i].srcArrayElement + j);
            Span *to =
                descriptor(set_of(device, copies[i].dstSet), copies[i].dstBinding, copies[i].dstArrayElement + j);
            if (from && to)
                *to = *from;
        }
    device->next.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
}
HOOK(UpdateDescriptorSets)

static VkResult CreateDescriptorUpdateTemplate(VkDevice handle, const VkDescriptorUpdateTemplateCreateInfo *info,
                                               const VkAllocationCallbacks *memory, VkDescriptorUpdateTemplate *out)
{
    Device *device = device_of(handle);
    VkResult result = EITHER(device, CreateDescriptorUpdateTemplate, KHR)(handle, info, memory, out);
    if (result != VK_SUCCESS)
        return result;
    size_t size = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;
    Template *template = allocate(NULL, sizeof *template + size);
    template->point = info->pipelineBindPoint;
    template->count = info->descriptorUpdateEntryCount;
    memcpy(template->entries, info->pDescriptorUpdateEntries, size);
    free(table_set(VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, device, ID(*out), template));
    return result;
}
HOOK(CreateDescriptorUpdateTemplate)
HOOK_AS(CreateDescriptorUpdateTemplateKHR, CreateDescriptorUpdateTemplate)

static void UpdateDescriptorSetWithTemplate(VkDevice handle, VkDescriptorSet set, VkDescriptorUpdateTemplate template,
                                            const void *data)
{
    Device *device = device_of(handle);
    const Template *own = table_get(VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, device, ID(template));
    set_write_template(device, set_of(device, set), own, data);
    EITHER(device, UpdateDescriptorSetWithTemplate, KHR)(handle, set, template, data);
}
HOOK(UpdateDescriptorSetWithTemplate)
HOOK_AS(UpdateDescriptorSetWithTemplateKHR, UpdateDescriptorSetWithTemplate)
