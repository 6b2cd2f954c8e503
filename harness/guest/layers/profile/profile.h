/* The profile layer shows the program only what both a device profile and the driver offer.
 *
 * It lies below the validation layer, which so judges the program against the profile. It knows no structure of
 * Vulkan's by name: suites/checks/profiles/rules.py tells it which numbers to change, and where they lie. */
#pragma once

#include "../common/layer.h"

enum { MOST_NAME = 256 };

/* rules.c */

typedef struct {
    VkStructureType structure;
    uint32_t offset;
    char type;      /* I, i, Q or f, as in Python's `struct` */
    char rule;      /* '<' at most, '>' at least, '&' a mask */
    double real;    /* for the types i and f */
    uint64_t whole; /* for the others */
} Limit;

typedef struct {
    VkStructureType structure;
    uint32_t offset;
    char *name;
} Feature;

typedef struct {
    VkFormat format;
    VkFormatProperties features;
} Format;

typedef struct {
    bool whole; /* the rules were read to their end */
    uint32_t version;
    LIST(Limit) limits;
    LIST(Feature) hidden;
    bool lists_extensions;
    LIST(char *) extensions;
    LIST(Format) formats; /* none: as the driver has them */
    bool separate;
    VkDeviceSize device_heap, host_heap, window; /* a heap of size 0 is as large as the driver's */
} Rules;

const Rules *rules(void);

/* properties.c */
VkPhysicalDeviceLimits shown_limits(VkPhysicalDevice physical);

/* features.c */
bool offers_extension(const char *name);
const char *hidden_feature(const VkDeviceCreateInfo *info); /* the first that is asked for, or NULL */

/* heaps.c */
typedef struct {
    VkPhysicalDeviceMemoryProperties shown;
    uint32_t type_below[VK_MAX_MEMORY_TYPES], heap_below[VK_MAX_MEMORY_HEAPS];
    bool lowered[VK_MAX_MEMORY_HEAPS]; /* the profile has made it smaller */
} Heaps;

Heaps heaps_of(VkPhysicalDevice physical);

/* memory.c */
void memory_forget(Device *device); /* what the program has not freed */
VkDeviceSize memory_used(VkPhysicalDevice physical, uint32_t heap);

/* device.c */
struct Own {
    Heaps heaps;
    VkDeviceSize buffer_alignment;
};

/* The program is refused something, as on the real device, and may cope: it counts only if the test fails. */
__attribute__((format(printf, 2, 3))) void report_refusal(const char *variable, const char *message, ...);
