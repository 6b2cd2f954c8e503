/* Describes what is bound to the variables of a dispatch's module. */
#include "recorder.h"

typedef struct {
    uint32_t set, binding, element;
    bool follows; /* another descriptor in the list */
} Place;

/* The start of a Descriptor, up to the value of `member`. */
#define LEAD(type, member) lead_of((char[200]){0}, place, type, member)
static const char *lead_of(char lead[200], const Place *place, const char *type, const char *member)
{
    snprintf(lead, 200,
             "%s{\"set\":%u,\"binding\":%u,\"element\":%u,\"type\":\"%s\",\"%s\":", place->follows ? "," : "",
             place->set, place->binding, place->element, type, member);
    return lead;
}

static bool print_inline_block(Device *device, const Place *place, const Binding *binding)
{
    uint8_t *bytes = allocate(NULL, binding->count);
    for (size_t i = 0; i < binding->slots.length; i++)
        bytes[i] = binding->slots.items[i].byte;
    Region region = {0};
    entry_problem(device, blob_save(bytes, binding->count, region.constant));
    free(bytes);
    Blob blob;
    if (!*region.constant || !entry_save(device, region, blob))
        return false;
    /* It shares no memory with anything else, so it takes a number that no allocation has. */
    fprintf(device->own->entry.text, "%s{\"memory\":%" PRIu64 ",\"offset\":0,\"size\":%u,\"before\":\"%s\"}",
            LEAD("UNIFORM_BUFFER", "buffer"), journal_number(), binding->count, blob);
    return true;
}

static bool print_slot(Device *device, const Place *place, const Slot *slot, uint32_t dynamic_offset)
{
    VkDescriptorBufferInfo buffer = slot->buffer;
    switch (slot->type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
        buffer.offset += dynamic_offset;
        /* fall through */
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
        return print_buffer(device, LEAD("UNIFORM_BUFFER", "buffer"), buffer);
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
        buffer.offset += dynamic_offset;
        /* fall through */
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
        return print_buffer(device, LEAD("STORAGE_BUFFER", "buffer"), buffer);
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
        return print_texel_buffer(device, LEAD("UNIFORM_TEXEL_BUFFER", "buffer"), slot->texels);
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        return print_texel_buffer(device, LEAD("STORAGE_TEXEL_BUFFER", "buffer"), slot->texels);
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
        return print_view(device, LEAD("STORAGE_IMAGE", "image"), slot->image.imageView);
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
        return print_view(device, LEAD("SAMPLED_IMAGE", "image"), slot->image.imageView);
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
        if (!print_view(device, LEAD("COMBINED_IMAGE_SAMPLER", "image"), slot->image.imageView))
            return false;
        print_sampler(device, slot->image.sampler);
        return true;
    case VK_DESCRIPTOR_TYPE_SAMPLER:
        fprintf(device->own->entry.text, "%snull", LEAD("SAMPLER", "image"));
        print_sampler(device, slot->image.sampler);
        return true;
    default:
        entry_problem(device, "it binds an acceleration structure, or another kind of descriptor that is not captured");
        return false;
    }
}

static void close_if(bool printed, Device *device, Place *place)
{
    if (printed)
        fputc('}', device->own->entry.text);
    place->follows |= printed;
}

static void print_binding(Device *device, Place *place, const BoundSet *bound, const Binding *binding)
{
    EACH(slot, binding->slots) {
        if (!slot->written)
            continue;
        if (slot->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
            place->element = 0;
            close_if(print_inline_block(device, place, binding), device, place);
            return;
        }
        place->element = slot - binding->slots.items;
        size_t dynamic = (size_t)binding->dynamic + place->element;
        uint32_t offset = dynamic < bound->dynamic_count ? bound->dynamic[dynamic] : 0;
        close_if(print_slot(device, place, slot, offset), device, place);
    }
}

void print_descriptors(Device *device, const State *state)
{
    Place place = {0};
    EACH(each, state->program->places) {
        place.set = *each >> 32;
        place.binding = (uint32_t)*each;
        const BoundSet *bound = place.set < MOST_SETS ? &state->sets[place.set] : &(BoundSet){0};
        const Set *set = bound->pushed ?: KEPT(DESCRIPTOR_SET, bound->handle);
        const Binding *binding = binding_of(set, place.binding);
        if (binding)
            print_binding(device, &place, bound, binding);
        else if (!set && state->descriptor_buffers)
            entry_problem(device, "it uses descriptor buffers, which are not captured");
    }
}
