/* A draw's vertex input and its colour write masks, from a pipeline or from commands. Vulkan lets a program leave any
 * value in a pointer to state that the pipeline does not have, so each is read only where it is sure to count. */
#include "checker.h"
#include "formats.h"

enum { ATTRIBUTES = 1, STRIDES = 2, WRITE_MASKS = 4, WRITE_ENABLES = 8 };

#define PART(name) VK_GRAPHICS_PIPELINE_LIBRARY_##name##_BIT_EXT

VkGraphicsPipelineLibraryFlagsEXT library_parts(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        find_next(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const VkPipelineLibraryCreateInfoKHR *linked =
        find_next(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    const VkPipelineCreateFlags2CreateInfo *newer =
        find_next(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    bool is_library = (newer ? newer->flags : info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    return parts ? parts->flags : is_library || (linked && linked->libraryCount) ? 0 : ~0u;
}

void state_take(State *state, const State *other)
{
    if (other->parts & ATTRIBUTES) {
        memcpy(state->attributes, other->attributes, sizeof state->attributes);
        state->attribute_count = other->attribute_count;
        state->per_instance = other->per_instance;
    }
    if (other->parts & STRIDES)
        memcpy(state->strides, other->strides, sizeof state->strides);
    if (other->parts & WRITE_MASKS)
        state->masks = other->masks;
    if (other->parts & WRITE_ENABLES)
        state->disabled = other->disabled;
    state->parts |= other->parts;
}

/* For both versions of the descriptions. What is fetched by instance with a divisor is left out. */
#define READ_INPUT(state, binding_count, bindings, count, descriptions, is_divided) \
    do { \
        uint32_t followed = (state)->attribute_count = (state)->per_instance = 0; \
        for (uint32_t i = 0; i < (binding_count); i++) { \
            uint32_t number = (bindings)[i].binding, per_instance = (bindings)[i].inputRate; \
            if (number >= MOST_ATTRIBUTES || (per_instance && (is_divided))) \
                continue; \
            followed |= 1u << number; \
            (state)->per_instance |= per_instance << number; \
            (state)->strides[number] = (bindings)[i].stride; \
        } \
        for (uint32_t i = 0; i < MIN(count, MOST_ATTRIBUTES); i++) \
            if ((descriptions)[i].binding < MOST_ATTRIBUTES && followed >> (descriptions)[i].binding & 1) \
                (state)->attributes[(state)->attribute_count++] = (Attribute){ \
                    (descriptions)[i].binding, (descriptions)[i].offset, format_size((descriptions)[i].format)}; \
    } while (0)

static void set_components(Components *all, uint32_t attachment, VkColorComponentFlags own)
{
    if (attachment < MOST_COLOURS)
        *all = (*all & ~(0xfu << 4 * attachment)) | own << 4 * attachment;
}

static void set_enables(State *state, uint32_t count, const VkBool32 *enables)
{
    for (uint32_t i = 0; i < count; i++)
        set_components(&state->disabled, i, enables[i] ? 0 : 0xf);
}

static bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++)
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    return false;
}

static void read_input(State *state, const VkGraphicsPipelineCreateInfo *info)
{
    for (uint32_t i = 0; library_parts(info) & PART(PRE_RASTERIZATION_SHADERS) && i < info->stageCount; i++)
        if (info->pStages[i].stage == VK_SHADER_STAGE_MESH_BIT_EXT)
            return;
    const VkPipelineVertexInputStateCreateInfo *input = info->pVertexInputState;
    if (!input || is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT))
        return;
    READ_INPUT(state, input->vertexBindingDescriptionCount, input->pVertexBindingDescriptions,
               input->vertexAttributeDescriptionCount, input->pVertexAttributeDescriptions,
               find_next(input->pNext, VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO));
    state->parts |= ATTRIBUTES | (is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE) ? 0 : STRIDES);
}

static bool has_colours(Device *device, const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineRenderingCreateInfo *rendering =
        find_next(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (library_parts(info) & PART(PRE_RASTERIZATION_SHADERS) &&
        !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) && info->pRasterizationState &&
        info->pRasterizationState->rasterizerDiscardEnable)
        return false;
    return info->renderPass ? colours_in(device, info->renderPass, info->subpass)
                            : rendering && rendering->colorAttachmentCount;
}

/* A pipeline with dynamic masks may have no state of blending, and so is not asked for its static enables either. */
static void read_output(Device *device, State *state, const VkGraphicsPipelineCreateInfo *info)
{
    state->parts |= is_dynamic(info, VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT) ? 0 : WRITE_ENABLES;
    if (is_dynamic(info, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT))
        return;
    state->parts |= WRITE_MASKS;
    const VkPipelineColorBlendStateCreateInfo *blending = info->pColorBlendState;
    if (!blending || !has_colours(device, info))
        return;
    for (uint32_t i = 0; i < blending->attachmentCount; i++)
        set_components(&state->masks, i, blending->pAttachments[i].colorWriteMask);
    const VkPipelineColorWriteCreateInfoEXT *enables =
        find_next(blending->pNext, VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT);
    if (enables && state->parts & WRITE_ENABLES)
        set_enables(state, enables->attachmentCount, enables->pColorWriteEnables);
}

void state_read(Device *device, State *state, const VkGraphicsPipelineCreateInfo *info)
{
    if (library_parts(info) & PART(VERTEX_INPUT_INTERFACE))
        read_input(state, info);
    if (library_parts(info) & PART(FRAGMENT_OUTPUT_INTERFACE))
        read_output(device, state, info);
}

static void CmdSetVertexInputEXT(VkCommandBuffer handle, uint32_t binding_count,
                                 const VkVertexInputBindingDescription2EXT *bindings, uint32_t count,
                                 const VkVertexInputAttributeDescription2EXT *attributes)
{
    State *state = &commands_of(handle)->state;
    READ_INPUT(state, binding_count, bindings, count, attributes, bindings[i].divisor != 1);
    device_of(handle)->next.CmdSetVertexInputEXT(handle, binding_count, bindings, count, attributes);
}
HOOK(CmdSetVertexInputEXT)

static void CmdSetColorWriteMaskEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                    const VkColorComponentFlags *masks)
{
    for (uint32_t i = 0; i < count; i++)
        set_components(&commands_of(handle)->state.masks, first + i, masks[i]);
    device_of(handle)->next.CmdSetColorWriteMaskEXT(handle, first, count, masks);
}
HOOK(CmdSetColorWriteMaskEXT)

static void CmdSetColorWriteEnableEXT(VkCommandBuffer handle, uint32_t count, const VkBool32 *enables)
{
    set_enables(&commands_of(handle)->state, count, enables);
    device_of(handle)->next.CmdSetColorWriteEnableEXT(handle, count, enables);
}
HOOK(CmdSetColorWriteEnableEXT)
