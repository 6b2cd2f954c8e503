// Shows what a shader does beyond the end of a blob.
//
// ncnn binds a blob with its exact size. The software drivers drop a write beyond that and read zero there, which a GPU
// need not do. So each blob gets a guard zone, its descriptors are widened to take that in, and no memory is used twice.
#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include <allocator.h>
#include <gpu.h>

#include "wire.h"

class GuardedBlobs : public ncnn::VkBlobAllocator
{
public:
    using VkBlobAllocator::fastFree;
    using VkBlobAllocator::fastMalloc;

    explicit GuardedBlobs(const ncnn::VulkanDevice* device) : VkBlobAllocator(device, 256 << 10) { current = this; }

    ~GuardedBlobs()
    {
        current = nullptr;
        for (const Block& block : blocks) VkBlobAllocator::fastFree(block.memory);
    }

    ncnn::VkBufferMemory* fastMalloc(size_t size) override
    {
        ncnn::VkBufferMemory* memory = VkBlobAllocator::fastMalloc(size + GUARD_BYTES);
        if (!memory) return nullptr;
        blocks.push_back({memory, size});
        if (mappable)
        {
            memset(start(blocks.back()), POISON, size);
            memset(start(blocks.back()) + size, GUARD, GUARD_BYTES);
            flush(memory);
        }
        return memory;
    }

    void fastFree(ncnn::VkBufferMemory*) override {}

    // Empty if all guard zones are whole, or if the host cannot see them.
    std::string damage()
    {
        for (const Block& block : mappable ? blocks : std::vector<Block>())
        {
            invalidate(block.memory);
            const unsigned char *guard = start(block) + block.size, *end = guard + GUARD_BYTES;
            if (const auto* at = std::find_if(guard, end, [](int byte) { return byte != GUARD; }); at != end)
                return "a shader wrote byte " + std::to_string(at - start(block)) + " of a blob of " + std::to_string(block.size);
        }
        return "";
    }

    // ncnn fills in all descriptors through templates, with these three functions of its device.
    static void widen_descriptors(ncnn::VulkanDevice& device)
    {
        static const auto create = device.vkCreateDescriptorUpdateTemplateKHR;
        static const auto update = device.vkUpdateDescriptorSetWithTemplateKHR;
        static const auto push = device.vkCmdPushDescriptorSetWithTemplateKHR;
        device.vkCreateDescriptorUpdateTemplateKHR = [](auto handle, auto info, auto memory, auto out) {
            const VkResult result = create(handle, info, memory, out);
            templates[*out].assign(info->pDescriptorUpdateEntries, info->pDescriptorUpdateEntries + info->descriptorUpdateEntryCount);
            return result;
        };
        device.vkUpdateDescriptorSetWithTemplateKHR = [](auto handle, auto set, auto form, auto data) {
            update(handle, set, form, widened(form, data).data());
        };
        device.vkCmdPushDescriptorSetWithTemplateKHR = [](auto commands, auto form, auto layout, auto set, auto data) {
            push(commands, form, layout, set, widened(form, data).data());
        };
    }

private:
    // A large negative number, as fp16 and as fp32, since most activations leave a positive one as it is.
    static constexpr int GUARD = 0xfa;
    static constexpr size_t GUARD_BYTES = 4096;

    struct Block
    {
        ncnn::VkBufferMemory* memory;
        size_t size;
    };
    std::vector<Block> blocks;
    static inline GuardedBlobs* current;
    static inline std::map<VkDescriptorUpdateTemplate, std::vector<VkDescriptorUpdateTemplateEntry>> templates;

    static unsigned char* start(const Block& block) { return (unsigned char*)block.memory->mapped_ptr + block.memory->offset; }

    static std::vector<char> widened(VkDescriptorUpdateTemplate form, const void* data)
    {
        const auto& entries = templates.at(form);
        std::vector<char> copy((const char*)data, (const char*)data + entries.back().offset + entries.back().stride);
        for (const auto& entry : entries)
        {
            if (!current || entry.descriptorType != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) continue;
            auto* bound = (VkDescriptorBufferInfo*)&copy[entry.offset];
            for (const auto& [memory, size] : current->blocks)
                if (bound->buffer == memory->buffer && bound->offset >= memory->offset && bound->offset < memory->offset + size)
                    bound->range = memory->offset + size + GUARD_BYTES - bound->offset;
        }
        return copy;
    }
};
