/* The camera copies chosen frames as they are presented. It is the lowest layer, so no other sees what it does. */
#pragma once

#include "../common/layer.h"

typedef struct {
    VkFormat format;
    VkExtent2D extent;
    VkImageLayout layout; /* of an image that is presented */
    bool opaque;
    const char *problem; /* why its images cannot be copied */
} Swapchain;

/* swapchains.c */

const Swapchain *swapchain_of(const Device *device, VkSwapchainKHR handle);
uint32_t family_of(const Device *device, VkQueue queue);

/* copy.c */

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *texels;
    size_t size;
    const char *problem; /* why there are none */
} Copy;

/* Fills a copy for each swapchain of a present. True if that has used up the present's semaphores. */
bool copy_images(Device *device, VkQueue queue, const VkPresentInfoKHR *info, Copy *copies);
void copy_free(Device *device, Copy *copy);
