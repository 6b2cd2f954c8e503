static VkDescriptorSetLayout set_layouts[32];
static VkDescriptorSet sets[32];
static uint32_t set_count;
static VkPipelineLayout layout;

// Adds the next descriptor set.
static void add_set(uint32_t count, const VkDescriptorSetLayoutBinding *bindings)
{
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, count,
                                            bindings};
    CHECK(vkCreateDescriptorSetLayout(device, &info, NULL, &set_layouts[set_count]));
    VkDescriptorPoolSize sizes[count + 1];
    sizes[count] = (VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}; // the set may be empty
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = (VkDescriptorPoolSize){bindings[i].descriptorType, bindings[i].descriptorCount};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, count + 1, sizes};
    VkDescriptorSetAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &set_layouts[set_count]};
    CHECK(vkCreateDescriptorPool(device, &pool, NULL, &one.descriptorPool));
    CHECK(vkAllocateDescriptorSets(device, &one, &sets[set_count++]));
}

static void describe(uint32_t set, uint32_t binding, uint32_t element, VkDescriptorType type, VkWriteDescriptorSet to)
{
    to.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    to.dstSet = sets[set];
    to.dstBinding = binding;
    to.dstArrayElement = element;
    to.descriptorCount = 1;
    to.descriptorType = type;
    vkUpdateDescriptorSets(device, 1, &to, 0, NULL);
}

static void bind_buffer(uint32_t set, uint32_t binding, uint32_t element, VkDescriptorType type, VkBuffer buffer,
                        VkDeviceSize offset, VkDeviceSize size)
{
    VkDescriptorBufferInfo range = {buffer, offset, size};
    describe(set, binding, element, type, (VkWriteDescriptorSet){.pBufferInfo = &range});
}

static void bind_texels(uint32_t set, uint32_t binding, uint32_t element, VkDescriptorType type, VkBufferView view)
{
    describe(set, binding, element, type, (VkWriteDescriptorSet){.pTexelBufferView = &view});
}

static void bind_image(uint32_t set, uint32_t binding, uint32_t element, VkDescriptorType type, VkImageView view,
                       VkSampler sampler)
{
    VkDescriptorImageInfo image = {sampler, view, VK_IMAGE_LAYOUT_GENERAL};
    describe(set, binding, element, type, (VkWriteDescriptorSet){.pImageInfo = &image});
}

// Compiles the shader, and binds it with the sets.
static void bind_pipeline(uint32_t push_size, VkPipelineCreateFlags flags, VkPipelineShaderStageCreateInfo stage)
{
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, push_size};
    VkPipelineLayoutCreateInfo parts = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, set_count, set_layouts, push_size > 0, &range};
    CHECK(vkCreatePipelineLayout(device, &parts, NULL, &layout));
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, sizeof spirv, spirv};
    CHECK(vkCreateShaderModule(device, &module, NULL, &stage.module));
    stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .flags = flags, .stage = stage, .layout = layout};
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (set_count)
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, set_count, sets, 0, NULL);
}
