/* Descriptor sets, as far as they hold buffers and images. */
#pragma once

#include "checker.h"

typedef struct {
    uint32_t number, count, first;
    int32_t dynamic; /* the place of its first dynamic offset, or -1 */
} Binding;

/* A layout is a set without descriptors. One allocation holds the bindings, in order, and then their descriptors, so an
 * update that runs past its binding goes on into the next, as Vulkan says. */
typedef struct Set {
    uint32_t binding_count, descriptor_count, dynamic_count, padding;
    Binding bindings[];
} Set;

typedef struct {
    VkPipelineBindPoint point;
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[];
} Template;

static inline size_t layout_size(const Set *set) { return sizeof *set + set->binding_count * sizeof(Binding); }
static inline size_t set_size(const Set *set) { return layout_size(set) + set->descriptor_count * sizeof(Span); }

Set *set_new(const Set *layout);
const Set *layout_in(Device *device, VkPipelineLayout layout, uint32_t index);
void set_write(Device *device, Set *set, const VkWriteDescriptorSet *write);
void set_write_template(Device *device, Set *set, const Template *template, const void *data);
