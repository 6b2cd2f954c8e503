/* The witness: a Vulkan layer that reports the work which a program submits, and the validation layer's errors. */
#pragma once

#include "../common/layer.h"

typedef struct Slots Slots;

struct Own {
    VkPhysicalDeviceMemoryProperties memory;
    Slots *slots;
};

/* report.c */
void report_dispatches(const Device *device, const Shader *shader, uint64_t count);

/* indirect.c */
uint32_t *indirect_record(Device *device, VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, Shader *);
void indirect_release(Device *device, uint32_t *slot);
void indirect_collect(Device *device);
void indirect_destroy(Device *device);
