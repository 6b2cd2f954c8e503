// Less common ways to bind and to submit.
#include <pthread.h>

#include "job.h"

static Kernel next_with(Gpu *gpu, VkDescriptorType type, VkDescriptorSetLayoutCreateFlags flags)
{
    VkDescriptorSetLayoutBinding bindings[] = {{0, type, 1, VK_SHADER_STAGE_ALL}, {1, type, 1, VK_SHADER_STAGE_ALL}};
    return with_pipeline(gpu, make_layout(gpu, 2, bindings, flags),
                         make_stage(gpu, "next", VK_SHADER_STAGE_COMPUTE_BIT));
}

static VkWriteDescriptorSet both(VkDescriptorSet set, VkDescriptorType type, const VkDescriptorBufferInfo *ranges)
{
    return *INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 2,
                 .descriptorType = type, .pBufferInfo = ranges);
}

static VkDescriptorUpdateTemplate make_template(Gpu *gpu, Kernel kernel, VkDescriptorUpdateTemplateType type)
{
    VkDescriptorUpdateTemplateEntry entry = {0, 0, 2, STORAGE, 0, sizeof(VkDescriptorBufferInfo)};
    VkDescriptorUpdateTemplateCreateInfo *info =
        INFO(VkDescriptorUpdateTemplateCreateInfo, DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, .templateType = type,
             .descriptorUpdateEntryCount = 1, .pDescriptorUpdateEntries = &entry, .pipelineBindPoint = COMPUTE,
             .descriptorSetLayout = kernel.set_layout, .pipelineLayout = kernel.layout);
    VkDescriptorUpdateTemplate made;
    MUST(vkCreateDescriptorUpdateTemplate(gpu->device, info, NULL, &made));
    return made;
}

// Both bindings are one buffer. In the broken form their offsets let them overlap.
static bool dynamic_offsets(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    Buffer pool = make_words(&gpu, 512, 0, 1);
    Kernel kernel = next_with(&gpu, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 0);
    VkDescriptorSet set = make_set(&gpu, kernel, 0, NULL);
    VkDescriptorBufferInfo ranges[] = {{pool.handle, 0, 512}, {pool.handle, 0, 512}};
    VkWriteDescriptorSet write = both(set, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, ranges);
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
    VkCommandBuffer commands = begin(&gpu);
    vkCmdBindPipeline(commands, COMPUTE, kernel.pipeline);
    vkCmdBindDescriptorSets(commands, COMPUTE, kernel.layout, 0, 1, &set, 2, (uint32_t[]){bug ? 256 : 512, 0});
    vkCmdDispatch(commands, 2, 1, 1);
    finish(&gpu, commands);
    return WORDS_ARE(pool.mapped, 128, i + 129);
}

// Each invocation reads through one binding what it then writes through the other.
static bool in_place(bool bug)
{
    Job job = start(bug, NULL, NULL);
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    job.y = job.x;
    dispatch(job.commands, kernel, SET(&job.gpu, kernel, job.ranges[0], whole(job.x)), 2);
    return end(job);
}

// The second push replaces only the input.
static bool push_descriptors(bool bug)
{
    Job job = start(bug, NULL, EXTENSIONS("VK_KHR_push_descriptor"));
    Kernel kernel = next_with(&job.gpu, STORAGE, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
    VkDescriptorUpdateTemplate all =
        make_template(&job.gpu, kernel, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR);
    VkDescriptorBufferInfo first[] = {{job.x.handle, 0, 4}, job.ranges[1]};
    VkWriteDescriptorSet write = both(VK_NULL_HANDLE, STORAGE, job.ranges);
    write.descriptorCount = 1;
    EXTENDED(job.gpu, vkCmdPushDescriptorSetWithTemplateKHR)(job.commands, all, kernel.layout, 0, first);
    EXTENDED(job.gpu, vkCmdPushDescriptorSetKHR)(job.commands, COMPUTE, kernel.layout, 0, 1, &write);
    vkCmdBindPipeline(job.commands, COMPUTE, kernel.pipeline);
    vkCmdDispatch(job.commands, 2, 1, 1);
    return end(job);
}

static bool copied_template(bool bug)
{
    Job job = start(bug, NULL, NULL);
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    VkDescriptorSet original = make_set(&job.gpu, kernel, 0, NULL), set = make_set(&job.gpu, kernel, 0, NULL);
    vkUpdateDescriptorSetWithTemplate(job.gpu.device, original, make_template(&job.gpu, kernel, 0), job.ranges);
    vkUpdateDescriptorSets(job.gpu.device, 0, NULL, 1, INFO(VkCopyDescriptorSet, COPY_DESCRIPTOR_SET,
                           .srcSet = original, .dstSet = set, .descriptorCount = 2));
    dispatch(job.commands, kernel, set, 2);
    return end(job);
}

// One secondary command buffer runs twice, with its size in a buffer.
static bool secondary(bool bug)
{
    Job job = start(bug, NULL, NULL);
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    Buffer size = make_buffer(&job.gpu, 12, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    VkCommandBuffer inner;
    MUST(vkAllocateCommandBuffers(job.gpu.device, INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
         .commandPool = job.gpu.command_pool, .level = VK_COMMAND_BUFFER_LEVEL_SECONDARY, .commandBufferCount = 1),
         &inner));
    MUST(vkBeginCommandBuffer(inner, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
         .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
         .pInheritanceInfo = INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO))));
    full_barrier(inner);
    dispatch(inner, kernel, make_set(&job.gpu, kernel, 2, job.ranges), 0);
    vkCmdDispatchIndirect(inner, size.handle, 0);
    MUST(vkEndCommandBuffer(inner));
    vkCmdUpdateBuffer(job.commands, size.handle, 0, 12, (uint32_t[]){2, 1, 1});
    vkCmdExecuteCommands(job.commands, 2, (VkCommandBuffer[]){inner, inner});
    return end(job);
}

// One command buffer is submitted three times before anything waits for it.
static bool in_flight(bool bug)
{
    Job job = start(bug, NULL, NULL);
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    VkCommandBuffer frame = begin(&job.gpu);
    MUST(vkEndCommandBuffer(frame));
    MUST(vkResetCommandPool(job.gpu.device, job.gpu.command_pool, 0));
    MUST(vkBeginCommandBuffer(frame, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                          .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)));
    dispatch(frame, kernel, make_set(&job.gpu, kernel, 2, job.ranges), 2);
    full_barrier(frame);
    MUST(vkEndCommandBuffer(frame));
    VkSubmitInfo *info = INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &frame);
    for (int k = 0; k < 3; k++)
        MUST(vkQueueSubmit(job.gpu.queue, 1, info, VK_NULL_HANDLE));
    job.commands = begin(&job.gpu);
    return end(job);
}

static bool shader_object(bool bug)
{
    Job job = start(bug, INFO(VkPhysicalDeviceShaderObjectFeaturesEXT, PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                              .shaderObject = true), EXTENSIONS("VK_EXT_shader_object"));
    Kernel kernel = make_kernel(&job.gpu, "next", 2);
    VkShaderModuleCreateInfo code = read_module("next");
    VkShaderCreateInfoEXT *info =
        INFO(VkShaderCreateInfoEXT, SHADER_CREATE_INFO_EXT, .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main",
             .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT, .codeSize = code.codeSize, .pCode = code.pCode,
             .setLayoutCount = 1, .pSetLayouts = &kernel.set_layout, .pushConstantRangeCount = 1,
             .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, 128});
    VkShaderEXT shader;
    MUST(EXTENDED(job.gpu, vkCreateShadersEXT)(job.gpu.device, 1, info, NULL, &shader));
    VkDescriptorSet set = make_set(&job.gpu, kernel, 2, job.ranges);
    EXTENDED(job.gpu, vkCmdBindShadersEXT)(job.commands, 1, &info->stage, &shader);
    vkCmdBindDescriptorSets(job.commands, COMPUTE, kernel.layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(job.commands, 2, 1, 1);
    return end(job);
}

// Their work is in flight at the same time.
static bool two_devices(bool bug)
{
    Job jobs[] = {start(false, NULL, NULL), start(bug, NULL, NULL)};
    VkFence fences[2];
    for (int k = 0; k < 2; k++) {
        Kernel kernel = make_kernel(&jobs[k].gpu, "next", 2);
        dispatch(jobs[k].commands, kernel, make_set(&jobs[k].gpu, kernel, 2, jobs[k].ranges), 2);
        full_barrier(jobs[k].commands);
    }
    for (int k = 0; k < 2; k++)
        fences[k] = submit(&jobs[k].gpu, jobs[k].commands);
    for (int k = 0; k < 2; k++)
        wait_for(&jobs[k].gpu, fences[k]);
    return WORDS_ARE(jobs[0].y.mapped, 128, i + 1) && WORDS_ARE(jobs[1].y.mapped, 128, i + 1);
}

// Two million invocations in three dimensions. In the broken form each layer overlaps the next by a row.
static bool large(bool bug)
{
    Gpu gpu = open_gpu(NULL, NULL);
    Buffer y = make_buffer(&gpu, 4 << 21, COHERENT, 0);
    Kernel kernel = make_kernel(&gpu, "volume", 1);
    VkDescriptorSet set = SET(&gpu, kernel, whole(y));
    VkCommandBuffer commands = begin(&gpu);
    push(commands, kernel, &(uint32_t){128 - bug}, 4);
    dispatch(commands, kernel, set, 0);
    vkCmdDispatch(commands, 8, 8, 128);
    finish(&gpu, commands);
    return WORDS_ARE(y.mapped, 1 << 21, i);
}

static void *work_alone(void *argument)
{
    Job *job = argument;
    MUST(vkCreateCommandPool(job->gpu.device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL,
                             &job->gpu.command_pool));
    job->commands = begin(&job->gpu);
    Kernel kernel = next_with(&job->gpu, STORAGE, 0);
    static pthread_mutex_t pool_and_queue = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&pool_and_queue);
    dispatch(job->commands, kernel, make_set(&job->gpu, kernel, 2, job->ranges), 2);
    full_barrier(job->commands);
    VkFence fence = submit(&job->gpu, job->commands);
    pthread_mutex_unlock(&pool_and_queue);
    wait_for(&job->gpu, fence);
    return WORDS_ARE(job->y.mapped, 128, i + 1) ? job : NULL;
}

// Several threads make the same pipeline on one device, and wait for their own work.
static bool threads(bool bug)
{
    Job jobs[6] = {start(bug, NULL, NULL)};
    pthread_t workers[COUNT(jobs)];
    for (uint32_t k = 1; k < COUNT(jobs); k++) {
        jobs[k] = jobs[0];
        jobs[k].ranges[1] = whole(jobs[k].y = make_words(&jobs[0].gpu, 128, 0, 0));
    }
    for (uint32_t k = 0; k < COUNT(jobs); k++)
        pthread_create(&workers[k], NULL, work_alone, &jobs[k]);
    bool right = true;
    for (uint32_t k = 0; k < COUNT(jobs); k++) {
        void *result;
        pthread_join(workers[k], &result);
        right &= result != NULL;
    }
    return right;
}

MAIN({"dynamic-offsets", dynamic_offsets}, {"in-place", in_place}, {"push-descriptors", push_descriptors},
     {"copied-template", copied_template}, {"secondary", secondary}, {"in-flight", in_flight},
     {"shader-object", shader_object}, {"two-devices", two_devices}, {"large", large}, {"threads", threads})
