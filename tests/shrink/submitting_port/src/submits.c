// Ways to submit a dispatch. Each argument names a scene, which is reported as a test.
#include "rig.h"

#include <unistd.h>

static void plain(void)
{
    open_with(INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .features.robustBufferAccess = true), 0, 0);
    Buffer pool = counting(256, 0, 0), alias = {0};
    MUST(vkCreateBuffer(
        gpu.device,
        INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = 272, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT), NULL,
        &alias.handle));
    MUST(vkBindBufferMemory(gpu.device, alias.handle, pool.memory, 256));
    VkPipelineShaderStageCreateInfo stage = stage_of("add");
    VkSpecializationMapEntry entries[] = {{7, 4, 4}, {2, 0, 4}};
    stage.pSpecializationInfo = &(VkSpecializationInfo){2, entries, 8, (uint32_t[]){0, 3}};
    Kernel kernel = with_pipeline(&gpu, make_kernel(&gpu, "add", 2), stage);
    vkDestroyShaderModule(gpu.device, stage.module, NULL);
    VkDescriptorSet set = SET(&gpu, kernel, {pool.handle, 256, 16}, {alias.handle, 256, VK_WHOLE_SIZE});
    VkCommandBuffer commands = begin(&gpu);
    push(commands, kernel, (uint32_t[]){1000, 0}, 8);
    dispatch(commands, kernel, set, 1);
    full_barrier(commands);
    vkCmdFillBuffer(commands, pool.handle, 256, 16, 2);
    full_barrier(commands);
    vkCmdPushConstants(commands, kernel.layout, VK_SHADER_STAGE_ALL, 4, 4, &(uint32_t){20000});
    vkCmdDispatch(commands, 1, 1, 1);
    finish(&gpu, commands);
}

static void sets(void)
{
    open_with(FEATURES(3, .inlineUniformBlock = true), NULL, true);
    VkDescriptorSetLayoutBinding low[] = {BINDING(0, INLINE_UNIFORM_BLOCK, 8), BINDING(1, UNIFORM_BUFFER_DYNAMIC, 1)};
    VkDescriptorSetLayoutBinding high[] = {BINDING(4, STORAGE_BUFFER_DYNAMIC, 1), BINDING(3, STORAGE_BUFFER_DYNAMIC, 2),
                                           BINDING(1, UNIFORM_BUFFER, 1), BINDING(9, STORAGE_BUFFER, 1)};
    Kernel first = make_layout(&gpu, 2, low, 0), second = make_layout(&gpu, 4, high, 0), kernel;
    VkDescriptorSetLayout layouts[] = {first.set_layout, second.set_layout};
    MUST(vkCreatePipelineLayout(
        gpu.device,
        INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 2, .pSetLayouts = layouts),
        NULL, &kernel.layout));
    kernel = with_pipeline(&gpu, kernel, stage_of("gather"));
    VkDescriptorSet both[] = {make_set(&gpu, first, 0, NULL), make_set(&gpu, second, 0, NULL)};
    VkDescriptorSet source = make_set(&gpu, second, 0, NULL);
    VkBuffer all = counting(1024, 0, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT).handle;
    VkDescriptorBufferInfo spaced[] = {{all, 256, 4}, {0}, {all, 512, 4}, {0}, {all, 768, 4}};
    VkDescriptorUpdateTemplateEntry overflowing = {3, 0, 3, TYPE(STORAGE_BUFFER_DYNAMIC), 0, 2 * sizeof *spaced};
    vkUpdateDescriptorSetWithTemplate(gpu.device, source, template_of(second, 0, overflowing), spaced);
    VkWriteDescriptorSet writes[] = {
        WRITE(both[0], 0, INLINE_UNIFORM_BLOCK, 4, .dstArrayElement = 4,
              .pNext = INFO(VkWriteDescriptorSetInlineUniformBlock, WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK,
                            .dataSize = 4, .pData = &(uint32_t){70000})),
        WRITE(both[0], 1, UNIFORM_BUFFER_DYNAMIC, 1, .pBufferInfo = &(VkDescriptorBufferInfo){all, 0, 4}),
        WRITE(both[1], 1, UNIFORM_BUFFER, 1, .pBufferInfo = &(VkDescriptorBufferInfo){all, 3840, 8}),
        WRITE(both[1], 9, STORAGE_BUFFER, 1, .pBufferInfo = &(VkDescriptorBufferInfo){all, 0, 8}),
    };
    vkUpdateDescriptorSets(gpu.device, COUNT(writes), writes, 1,
                           INFO(VkCopyDescriptorSet, COPY_DESCRIPTOR_SET, .srcSet = source, .srcBinding = 3,
                                .dstSet = both[1], .dstBinding = 3, .descriptorCount = 3));
    VkCommandBuffer commands = begin(&gpu);
    vkCmdBindPipeline(commands, COMPUTE, kernel.pipeline);
    vkCmdBindDescriptorSets(commands, COMPUTE, kernel.layout, 0, 2, both, 4, (uint32_t[]){256, 1024, 2048, 0});
    vkCmdDispatch(commands, 1, 1, 1);
    finish(&gpu, commands);
}

// The first dispatch works out the groups of the second.
static void indirect(void)
{
    open_with(NULL, NULL, false);
    Kernel kernel = make_kernel(&gpu, "add", 2);
    MUST(vkCreateComputePipelines(gpu.device, NULL, 1,
                                  INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                                       .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT, .stage = stage_of("add"),
                                       .layout = kernel.layout),
                                  NULL, &kernel.pipeline));
    Buffer groups = counting(4, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    memcpy(groups.mapped, (uint32_t[]){9, 1, 0, 0}, 16);
    VkCommandBuffer commands = begin(&gpu);
    bind(commands, kernel, SET(&gpu, kernel, whole(make_words(&gpu, 4, 1, 0)), whole(groups)));
    vkCmdDispatch(commands, 1, 1, 1);
    full_barrier(commands);
    bind(commands, kernel, SET(&gpu, kernel, whole(counting(12, 0, 0)), whole(make_words(&gpu, 12, 0, 0))));
    vkCmdDispatchIndirect(commands, groups.handle, 4);
    full_barrier(commands);
    vkCmdDispatchBase(commands, 2, 0, 0, 1, 1, 1);
    finish(&gpu, commands);
}

// One recorded dispatch runs six times. The last two wait for the host, which changes their input meanwhile.
static void repeated(void)
{
    open_with(FEATURES(3, .pNext = FEATURES(2, .timelineSemaphore = true), .synchronization2 = true), NULL, false);
    Kernel kernel = make_kernel(&gpu, "add", 2);
    Buffer x = make_words(&gpu, 4, 1, 0);
    VkCommandBuffer both[2];
    for (int level = 1; level >= 0; level--) {
        MUST(vkAllocateCommandBuffers(gpu.device,
                                      INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = gpu.command_pool, .level = level, .commandBufferCount = 1),
                                      &both[level]));
        MUST(vkBeginCommandBuffer(both[level], INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                                    .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                                                    .pInheritanceInfo = INFO(VkCommandBufferInheritanceInfo,
                                                                             COMMAND_BUFFER_INHERITANCE_INFO))));
    }
    bind(both[1], kernel, SET(&gpu, kernel, whole(x), whole(make_words(&gpu, 4, 0, 0))));
    vkCmdDispatch(both[1], 1, 1, 1);
    full_barrier(both[1]);
    MUST(vkEndCommandBuffer(both[1]));
    vkCmdExecuteCommands(both[0], 2, (VkCommandBuffer[]){both[1], both[1]});
    MUST(vkEndCommandBuffer(both[0]));
    VkCommandBuffer twice[] = {both[0], both[0]};
    MUST(vkQueueSubmit(gpu.queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 2, .pCommandBuffers = twice),
                       NULL));
    MUST(vkQueueWaitIdle(gpu.queue));
    VkSemaphore semaphore;
    const void *timeline = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = 1);
    MUST(vkCreateSemaphore(gpu.device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, .pNext = timeline), NULL,
                           &semaphore));
    VkSubmitInfo2 *later = INFO(VkSubmitInfo2, SUBMIT_INFO_2, .waitSemaphoreInfoCount = 1, .commandBufferInfoCount = 1);
    later->pWaitSemaphoreInfos = INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO, .semaphore = semaphore, .value = 1,
                                      .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
    later->pCommandBufferInfos = INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = both[0]);
    MUST(vkQueueSubmit2(gpu.queue, 1, later, NULL));
    usleep(20000);
    *(uint32_t *)x.mapped = 100;
    MUST(vkSignalSemaphore(gpu.device,
                           INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, .semaphore = semaphore, .value = 1)));
    MUST(vkQueueWaitIdle(gpu.queue));
}

static void images(void)
{
    open_with(NULL, NULL, false);
    VkSampler fixed = sampler_of((VkSamplerCreateInfo){.addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                                       .borderColor = VK_BORDER_COLOR_INT_OPAQUE_WHITE,
                                                       .maxLod = 1.5});
    VkSampler other = sampler_of((VkSamplerCreateInfo){0});
    VkDescriptorSetLayoutBinding bindings[] = {
        BINDING(0, STORAGE_IMAGE, 1),          BINDING(1, COMBINED_IMAGE_SAMPLER, 1, &fixed),
        BINDING(2, SAMPLED_IMAGE, 1),          BINDING(3, SAMPLER, 1, &other),
        BINDING(4, COMBINED_IMAGE_SAMPLER, 1), BINDING(5, UNIFORM_TEXEL_BUFFER, 1),
        BINDING(6, STORAGE_TEXEL_BUFFER, 1)};
    Kernel kernel = with_pipeline(&gpu, make_layout(&gpu, COUNT(bindings), bindings, 0), stage_of("look"));
    VkCommandBuffer commands = begin(&gpu);
#define IMAGE(first, type, width, height, depth, levels, layers, ...) \
    .image = make_image(commands, \
                        (VkImageCreateInfo){.imageType = VK_IMAGE_TYPE_##type, \
                                            .extent = {width, height, depth}, \
                                            .mipLevels = levels, \
                                            .arrayLayers = layers, \
                                            __VA_ARGS__}, \
                        first)
#define VIEW(sampler, type, ...) \
    view_of((VkImageViewCreateInfo){.viewType = VK_IMAGE_VIEW_TYPE_##type, __VA_ARGS__}, sampler)
    VkDescriptorImageInfo views[] = {
        VIEW(NULL, 2D, IMAGE(1000, 2D, 5, 3, 1, 1, 1, .usage = VK_IMAGE_USAGE_STORAGE_BIT)),
        VIEW(other, 2D_ARRAY, IMAGE(2000, 2D, 6, 4, 1, 3, 3), .components.g = VK_COMPONENT_SWIZZLE_R,
             .subresourceRange = {.baseMipLevel = 1, .baseArrayLayer = 1}),
        VIEW(NULL, CUBE, IMAGE(3000, 2D, 2, 2, 1, 2, 6, .flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT)),
        VIEW(fixed, 3D, IMAGE(4000, 3D, 3, 2, 4, 2, 1)),
    };
    Buffer words = counting(67, 0, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT);
    VkBufferView texels[] = {texels_of(words, 0, 8), texels_of(words, 256, VK_WHOLE_SIZE)};
    VkDescriptorSet set = make_set(&gpu, kernel, 0, NULL);
    VkWriteDescriptorSet writes[] = {WRITE(set, 0, STORAGE_IMAGE, 1, .pImageInfo = &views[0]),
                                     WRITE(set, 1, COMBINED_IMAGE_SAMPLER, 1, .pImageInfo = &views[1]),
                                     WRITE(set, 2, SAMPLED_IMAGE, 1, .pImageInfo = &views[2]),
                                     WRITE(set, 4, COMBINED_IMAGE_SAMPLER, 1, .pImageInfo = &views[3]),
                                     WRITE(set, 5, UNIFORM_TEXEL_BUFFER, 1, .pTexelBufferView = &texels[0]),
                                     WRITE(set, 6, STORAGE_TEXEL_BUFFER, 1, .pTexelBufferView = &texels[1])};
    vkUpdateDescriptorSets(gpu.device, COUNT(writes), writes, 0, NULL);
    dispatch(commands, kernel, set, 1);
    finish(&gpu, commands);
}

static void compressed(void)
{
    open_with(INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .features.textureCompressionBC = true), 0, 0);
    VkDescriptorSetLayoutBinding bindings[] = {BINDING(0, COMBINED_IMAGE_SAMPLER, 1), BINDING(1, STORAGE_BUFFER, 1)};
    Kernel kernel = with_pipeline(&gpu, make_layout(&gpu, 2, bindings, 0), stage_of("peek"));
    VkCommandBuffer commands = begin(&gpu);
    VkFormat format = VK_FORMAT_BC1_RGB_UNORM_BLOCK;
    VkDescriptorImageInfo view =
        VIEW(sampler_of((VkSamplerCreateInfo){0}), 2D, IMAGE(0, 2D, 4, 4, 1, 1, 1, .format = format), .format = format);
    VkDescriptorBufferInfo y = whole(counting(4, 0, 0));
    VkDescriptorSet set = make_set(&gpu, kernel, 0, NULL);
    VkWriteDescriptorSet writes[] = {WRITE(set, 0, COMBINED_IMAGE_SAMPLER, 1, .pImageInfo = &view),
                                     WRITE(set, 1, STORAGE_BUFFER, 1, .pBufferInfo = &y)};
    vkUpdateDescriptorSets(gpu.device, 2, writes, 0, NULL);
    dispatch(commands, kernel, set, 1);
    finish(&gpu, commands);
}

static void follow_address(bool wild)
{
    open_with(FEATURES(2, .bufferDeviceAddress = true), NULL, false);
    Kernel kernel = make_kernel(&gpu, "point", 0);
    Buffer gone = counting(1, 0, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    address_of(&gpu, gone);
    VkDeviceAddress address = address_of(&gpu, counting(3, 10, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)) + 4;
    vkDestroyBuffer(gpu.device, gone.handle, NULL);
    VkCommandBuffer commands = begin(&gpu);
    for (int i = 0; i <= wild; i++, address = 64) {
        push(commands, kernel, &address, 8);
        dispatch(commands, kernel, make_set(&gpu, kernel, 0, NULL), 1);
        full_barrier(commands);
    }
    finish(&gpu, commands);
}

static void addresses(void) { follow_address(false); }

static void crash(void) { follow_address(true); }

// The device is destroyed before its objects, which no valid program does.
static void destroy(void) { vkDestroyDevice(gpu.device, NULL); }

static void hang(void)
{
    open_with(NULL, NULL, false);
    Kernel kernel = make_kernel(&gpu, "spin", 1);
    VkCommandBuffer commands = begin(&gpu);
    dispatch(commands, kernel, SET(&gpu, kernel, whole(counting(2, 1, 0))), 65535);
    finish(&gpu, commands);
}

// SwiftShader has no doubles, and dies of this module.
static void uncompilable(void)
{
    open_with(NULL, NULL, false);
    make_kernel(&gpu, "add", 2);
    make_kernel(&gpu, "wide", 1);
}

static void pushed(void)
{
    open_with(NULL, NAMES(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME), false);
    VkDescriptorSetLayoutBinding bindings[] = {BINDING(0, STORAGE_BUFFER, 1), BINDING(1, STORAGE_BUFFER, 1)};
    Kernel kernel = make_layout(&gpu, 2, bindings, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
    kernel = with_pipeline(&gpu, kernel, stage_of("add"));
    VkDescriptorBufferInfo infos[] = {whole(counting(4, 10, 0)), whole(counting(4, 0, 0)), whole(counting(4, 500, 0))};
    VkDescriptorUpdateTemplateEntry entry = {0, 0, 2, TYPE(STORAGE_BUFFER), 0, sizeof *infos};
    VkCommandBuffer commands = begin(&gpu);
    bind(commands, kernel, NULL);
    VkDescriptorUpdateTemplate template =
        template_of(kernel, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR, entry);
    CALL(vkCmdPushDescriptorSetWithTemplateKHR)(commands, template, kernel.layout, 0, infos);
    vkCmdDispatch(commands, 1, 1, 1);
    full_barrier(commands);
    VkWriteDescriptorSet write = WRITE(NULL, 0, STORAGE_BUFFER, 1, .pBufferInfo = &infos[2]);
    CALL(vkCmdPushDescriptorSetKHR)(commands, COMPUTE, kernel.layout, 0, 1, &write);
    vkCmdDispatch(commands, 1, 1, 1);
    finish(&gpu, commands);
}

// A shader object with a required subgroup size, under a condition that holds for the second dispatch alone.
static void object(void)
{
    void *features = FEATURES(3, .subgroupSizeControl = true, .dynamicRendering = true);
    features = INFO(VkPhysicalDeviceShaderObjectFeaturesEXT, PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                    .pNext = features, .shaderObject = true);
    features = INFO(VkPhysicalDeviceConditionalRenderingFeaturesEXT, PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT,
                    .pNext = features, .conditionalRendering = true);
    open_with(features, NAMES("VK_EXT_shader_object", "VK_EXT_conditional_rendering"), false);
    VkPhysicalDeviceVulkan13Properties sizes = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    vkGetPhysicalDeviceProperties2(gpu.adapter,
                                   INFO(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &sizes));
    Kernel kernel = make_kernel(&gpu, "add", 2);
    kernel.pipeline = NULL;
    VkShaderModuleCreateInfo code = read_module("add");
    VkShaderCreateInfoEXT *info =
        INFO(VkShaderCreateInfoEXT, SHADER_CREATE_INFO_EXT, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
             .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT, .codeSize = code.codeSize, .pCode = code.pCode, .pName = "main",
             .setLayoutCount = 1, .pSetLayouts = &kernel.set_layout, .pushConstantRangeCount = 1,
             .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, 128});
    info->pNext =
        INFO(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo,
             PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, .requiredSubgroupSize = sizes.maxSubgroupSize);
    VkShaderEXT shader;
    MUST(CALL(vkCreateShadersEXT)(gpu.device, 1, info, NULL, &shader));
    VkCommandBuffer commands = begin(&gpu);
    bind(commands, kernel, SET(&gpu, kernel, whole(counting(8, 1, 0)), whole(make_words(&gpu, 8, 0, 0))));
    CALL(vkCmdBindShadersEXT)(commands, 1, &info->stage, &shader);
    VkBuffer conditions = counting(2, 0, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT).handle;
    for (uint32_t i = 0; i < 2; i++) {
        VkConditionalRenderingBeginInfoEXT *condition =
            INFO(VkConditionalRenderingBeginInfoEXT, CONDITIONAL_RENDERING_BEGIN_INFO_EXT, .buffer = conditions,
                 .offset = 4 * i);
        CALL(vkCmdBeginConditionalRenderingEXT)(commands, condition);
        vkCmdDispatch(commands, 1 + i, 1, 1);
        CALL(vkCmdEndConditionalRenderingEXT)(commands);
    }
    finish(&gpu, commands);
}

static void descriptor_buffer(void)
{
    open_with(INFO(VkPhysicalDeviceDescriptorBufferFeaturesEXT, PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT,
                   .pNext = FEATURES(2, .bufferDeviceAddress = true), .descriptorBuffer = true),
              NAMES("VK_EXT_descriptor_buffer"), false);
    VkDescriptorSetLayoutBinding binding = BINDING(0, STORAGE_BUFFER, 1);
    Kernel kernel = make_layout(&gpu, 1, &binding, VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
    MUST(vkCreateComputePipelines(gpu.device, NULL, 1,
                                  INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                                       .flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT, .stage = stage_of("spin"),
                                       .layout = kernel.layout),
                                  NULL, &kernel.pipeline));
    VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    VkDescriptorBufferBindingInfoEXT *heap =
        INFO(VkDescriptorBufferBindingInfoEXT, DESCRIPTOR_BUFFER_BINDING_INFO_EXT,
             .address = address_of(&gpu, counting(1024, 0, usage)), .usage = usage);
    VkCommandBuffer commands = begin(&gpu);
    bind(commands, kernel, NULL);
    CALL(vkCmdBindDescriptorBuffersEXT)(commands, 1, heap);
    CALL(vkCmdSetDescriptorBufferOffsetsEXT)(commands, COMPUTE, kernel.layout, 0, 1, &(uint32_t){0},
                                             &(VkDeviceSize){0});
    vkCmdDispatch(commands, 0, 1, 1);
    finish(&gpu, commands);
}

// Each of its 50 dispatches leaves 64 KiB that no other does.
static void large(void)
{
    open_with(NULL, NULL, false);
    Kernel kernel = make_kernel(&gpu, "add", 2);
    VkCommandBuffer commands = begin(&gpu);
    bind(commands, kernel, SET(&gpu, kernel, whole(counting(16384, 1, 0)), whole(make_words(&gpu, 16384, 0, 0))));
    for (int i = 0; i < 50; i++) {
        vkCmdDispatch(commands, 1, 1, 1);
        full_barrier(commands);
    }
    finish(&gpu, commands);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < argc; i++) {
#define SCENE(name) !strcmp(argv[i], #name) ? name:
        void (*scene)(void) = SCENE(plain)
        SCENE(sets)
        SCENE(indirect)
        SCENE(repeated)
        SCENE(images)
        SCENE(compressed)
        SCENE(addresses)
        SCENE(crash)
        SCENE(destroy)
        SCENE(hang)
        SCENE(uncompilable)
        SCENE(pushed)
        SCENE(object)
        SCENE(descriptor_buffer)
        SCENE(large)
        abort;
        printf("began %s\n", argv[i]);
        if (setjmp(skip_test))
            return 1;
        scene();
        printf("ok %s\n", argv[i]);
    }
}
