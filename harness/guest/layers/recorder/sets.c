/* Descriptor sets and their layouts. An entry stays until the driver hands its handle out again. */
#include "recorder.h"

typedef struct {
    bool for_compute;
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[];
} Template;

Set *set_copy(const Set *set)
{
    if (!set)
        return NULL;
    Set *copy = duplicate(set, sizeof *set + set->count * sizeof(Binding));
    for (Binding *each = copy->bindings; each < copy->bindings + copy->count; each++)
        each->slots.items = duplicate(each->slots.items, (each->slots.room = each->slots.length) * sizeof(Slot));
    return copy;
}

void set_free(void *data)
{
    Set *set = data;
    for (uint32_t i = 0; set && i < set->count; i++)
        free(set->bindings[i].slots.items);
    free(set);
}

void sets_free(Device *device)
{
    table_drop(VK_OBJECT_TYPE_DESCRIPTOR_SET, device, set_free);
    table_drop(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, device, set_free);
    table_drop(VK_OBJECT_TYPE_PIPELINE_LAYOUT, device, set_free);
    table_drop(VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, device, free);
}

static int compare_numbers(const void *a, const void *b)
{
    const Binding *left = a, *right = b;
    return left->number < right->number ? -1 : left->number > right->number;
}

const Binding *binding_of(const Set *set, uint32_t number)
{
    return set ? bsearch(&(Binding){.number = number}, set->bindings, set->count, sizeof(Binding), compare_numbers)
               : NULL;
}

/* An update that runs past its binding goes on in the next. The slot moves when a later one is asked for. */
static Slot *slot_of(Set *set, uint32_t number, uint32_t element)
{
    Binding *binding = (Binding *)binding_of(set, number);
    for (; binding && binding < set->bindings + set->count; element -= binding++->count)
        if (element < binding->count) {
            while (binding->slots.length <= element)
                PUSH(binding->slots, (Slot){0});
            return &binding->slots.items[element];
        }
    return NULL;
}

static void assign(Slot *slot, Slot value)
{
    if (!slot)
        return;
    if ((value.fixed_sampler = slot->fixed_sampler))
        value.image.sampler = slot->image.sampler;
    *slot = value;
}

typedef enum { BUFFER, IMAGE, TEXELS, BYTE, OTHER } Form;

static Form form_of(VkDescriptorType type)
{
    if (type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)
        return IMAGE;
    if (type <= VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)
        return TEXELS;
    if (type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)
        return BUFFER;
    return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? BYTE : OTHER;
}

/* A plain write is a template's entry too. The data of a template need not be aligned. */
static void write_entry(Set *set, const VkDescriptorUpdateTemplateEntry *entry, const char *data)
{
    Form form = form_of(entry->descriptorType);
    Slot value = {.written = true, .type = entry->descriptorType};
    void *const members[] = {&value.buffer, &value.image, &value.texels, &value.byte};
    const size_t sizes[] = {sizeof value.buffer, sizeof value.image, sizeof value.texels, sizeof value.byte};
    for (uint32_t i = 0; i < entry->descriptorCount; i++) {
        if (form != OTHER && data)
            memcpy(members[form], data + entry->offset + i * (form == BYTE ? 1 : entry->stride), sizes[form]);
        assign(slot_of(set, entry->dstBinding, entry->dstArrayElement + i), value);
    }
}

void set_write(Set *set, const VkWriteDescriptorSet *write)
{
    const VkWriteDescriptorSetInlineUniformBlock *block =
        find_next(write->pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
    const void *const data[] = {write->pBufferInfo, write->pImageInfo, write->pTexelBufferView,
                                block ? block->pData : NULL, NULL};
    const size_t strides[] = {sizeof(VkDescriptorBufferInfo), sizeof(VkDescriptorImageInfo), sizeof(VkBufferView), 1,
                              0};
    Form form = form_of(write->descriptorType);
    VkDescriptorUpdateTemplateEntry entry = {write->dstBinding, write->dstArrayElement, write->descriptorCount,
                                             write->descriptorType, .stride = strides[form]};
    write_entry(set, &entry, data[form]);
}

void set_write_template(Device *device, Set *set, VkDescriptorUpdateTemplate handle, const void *data)
{
    const Template *template = KEPT(DESCRIPTOR_UPDATE_TEMPLATE, handle);
    for (uint32_t i = 0; i < template->count; i++)
        write_entry(set, &template->entries[i], data);
}

bool template_is_for_compute(Device *device, VkDescriptorUpdateTemplate handle)
{
    return ((const Template *)KEPT(DESCRIPTOR_UPDATE_TEMPLATE, handle))->for_compute;
}

static void keep_set(Device *device, VkObjectType kind, uint64_t handle, Set *set)
{
    pthread_mutex_lock(&device->own->lock);
    set_free(table_set(kind, device, handle, set));
    pthread_mutex_unlock(&device->own->lock);
}

static Set *layout_new(const VkDescriptorSetLayoutCreateInfo *info)
{
    Set *layout = allocate(NULL, sizeof *layout + info->bindingCount * sizeof(Binding));
    for (; layout->count < info->bindingCount; layout->count++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[layout->count];
        VkDescriptorType type = given->descriptorType;
        Binding *binding = &layout->bindings[layout->count];
        *binding = (Binding){.number = given->binding, .count = given->descriptorCount};
        if (type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)
            binding->dynamic = binding->count; /* how many it has, until their places are known */
        if (type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER && given->pImmutableSamplers)
            for (uint32_t i = 0; i < binding->count; i++)
                PUSH(binding->slots, (Slot){.written = type == VK_DESCRIPTOR_TYPE_SAMPLER,
                                            .fixed_sampler = true,
                                            .type = type,
                                            .image.sampler = given->pImmutableSamplers[i]});
    }
    qsort(layout->bindings, layout->count, sizeof(Binding), compare_numbers);
    for (Binding *binding = layout->bindings; binding < layout->bindings + layout->count; binding++) {
        layout->dynamic_count += binding->dynamic;
        binding->dynamic = layout->dynamic_count - binding->dynamic;
    }
    layout->for_pushing = info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
    return layout;
}

static VkResult CreateDescriptorSetLayout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *info,
                                          const VkAllocationCallbacks *memory, VkDescriptorSetLayout *out)
{
    VkResult result = device_of(handle)->next.CreateDescriptorSetLayout(handle, info, memory, out);
    if (result == VK_SUCCESS)
        keep_set(device_of(handle), VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, ID(*out), layout_new(info));
    return result;
}
HOOK(CreateDescriptorSetLayout)

const Set *pushed_layout_in(Device *device, const VkPipelineLayoutCreateInfo *info)
{
    for (uint32_t i = 0; info && i < info->setLayoutCount; i++) {
        const Set *layout = KEPT(DESCRIPTOR_SET_LAYOUT, info->pSetLayouts[i]);
        if (layout && layout->for_pushing)
            return layout;
    }
    return NULL;
}

/* A pipeline layout's entry is the layout of its one set of push descriptors. */
static VkResult CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                                     const VkAllocationCallbacks *memory, VkPipelineLayout *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.CreatePipelineLayout(handle, info, memory, out);
    if (result == VK_SUCCESS)
        keep_set(device, VK_OBJECT_TYPE_PIPELINE_LAYOUT, ID(*out), set_copy(pushed_layout_in(device, info)));
    return result;
}
HOOK(CreatePipelineLayout)

static VkResult AllocateDescriptorSets(VkDevice handle, const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *out)
{
    Device *device = device_of(handle);
    VkResult result = device->next.AllocateDescriptorSets(handle, info, out);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->descriptorSetCount; i++)
        keep_set(device, VK_OBJECT_TYPE_DESCRIPTOR_SET, ID(out[i]),
                 set_copy(KEPT(DESCRIPTOR_SET_LAYOUT, info->pSetLayouts[i])));
    return result;
}
HOOK(AllocateDescriptorSets)

static void copy_slots(Device *device, const VkCopyDescriptorSet *copy)
{
    Set *source = KEPT(DESCRIPTOR_SET, copy->srcSet), *target = KEPT(DESCRIPTOR_SET, copy->dstSet);
    for (uint32_t i = 0; i < copy->descriptorCount; i++) {
        const Slot *slot = slot_of(source, copy->srcBinding, copy->srcArrayElement + i);
        Slot value = slot ? *slot : (Slot){0};
        assign(slot_of(target, copy->dstBinding, copy->dstArrayElement + i), value);
    }
}

static void UpdateDescriptorSets(VkDevice handle, uint32_t write_count, const VkWriteDescriptorSet *writes,
                                 uint32_t copy_count, const VkCopyDescriptorSet *copies)
{
    Device *device = device_of(handle);
    pthread_mutex_lock(&device->own->lock);
    for (uint32_t i = 0; i < write_count; i++)
        set_write(KEPT(DESCRIPTOR_SET, writes[i].dstSet), &writes[i]);
    for (uint32_t i = 0; i < copy_count; i++)
        copy_slots(device, &copies[i]);
    pthread_mutex_unlock(&device->own->lock);
    device->next.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
}
HOOK(UpdateDescriptorSets)

static VkResult CreateDescriptorUpdateTemplate(VkDevice handle, const VkDescriptorUpdateTemplateCreateInfo *info,
                                               const VkAllocationCallbacks *memory, VkDescriptorUpdateTemplate *out)
{
    Device *device = device_of(handle);
    VkResult result = EITHER(device, CreateDescriptorUpdateTemplate, KHR)(handle, info, memory, out);
    if (result == VK_SUCCESS) {
        uint32_t count = info->descriptorUpdateEntryCount;
        Template *template = allocate(NULL, sizeof *template + count * sizeof *template->entries);
        template->for_compute = info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE;
        for (; template->count < count; template->count++)
            template->entries[template->count] = info->pDescriptorUpdateEntries[template->count];
        free(table_set(VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, device, ID(*out), template));
    }
    return result;
}
HOOK(CreateDescriptorUpdateTemplate)
HOOK_AS(CreateDescriptorUpdateTemplateKHR, CreateDescriptorUpdateTemplate)

static void UpdateDescriptorSetWithTemplate(VkDevice handle, VkDescriptorSet set, VkDescriptorUpdateTemplate template,
                                            const void *data)
{
    Device *device = device_of(handle);
    pthread_mutex_lock(&device->own->lock);
    set_write_template(device, KEPT(DESCRIPTOR_SET, set), template, data);
    pthread_mutex_unlock(&device->own->lock);
    EITHER(device, UpdateDescriptorSetWithTemplate, KHR)(handle, set, template, data);
}
HOOK(UpdateDescriptorSetWithTemplate)
HOOK_AS(UpdateDescriptorSetWithTemplateKHR, UpdateDescriptorSetWithTemplate)
