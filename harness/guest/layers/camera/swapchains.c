/* What the camera must know of swapchains and queues. */
#include "camera.h"

const Swapchain *swapchain_of(const Device *device, VkSwapchainKHR handle)
{
    static const Swapchain unknown = {.problem = "its swapchain was not made by vkCreateSwapchainKHR"};
    return table_get(VK_OBJECT_TYPE_SWAPCHAIN_KHR, device, ID(handle)) ?: &unknown;
}

static const char *why_not(Device *device, const VkSwapchainCreateInfoKHR *info)
{
    VkSurfaceCapabilitiesKHR surface = {0};
    device->instance->next.GetPhysicalDeviceSurfaceCapabilitiesKHR(device->physical, info->surface, &surface);
    if (!(surface.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_SRC_BIT))
        return "the driver does not let the images of its surface be copied";
    if (info->flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR)
        return "its swapchain is protected";
    return info->imageArrayLayers > 1 ? "its swapchain has several layers" : NULL;
}

static VkResult CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                                   const VkAllocationCallbacks *memory, VkSwapchainKHR *out)
{
    Device *device = device_of(handle);
    bool shared = info->presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
                  info->presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR;
    Swapchain swapchain = {
        .format = info->imageFormat,
        .extent = info->imageExtent,
        .layout = shared ? VK_IMAGE_LAYOUT_SHARED_PRESENT_KHR : VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
        .opaque = info->compositeAlpha & (VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR | VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR),
        .problem = why_not(device, info),
    };
    VkSwapchainCreateInfoKHR readable = *info;
    readable.imageUsage |= swapchain.problem ? 0 : VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    VkResult result = device->next.CreateSwapchainKHR(handle, &readable, memory, out);
    if (result == VK_SUCCESS)
        free(table_set(VK_OBJECT_TYPE_SWAPCHAIN_KHR, device, ID(*out), duplicate(&swapchain, sizeof swapchain)));
    return result;
}
HOOK(CreateSwapchainKHR)

FREE_ON_DESTROY(SwapchainKHR, SWAPCHAIN_KHR)

uint32_t family_of(const Device *device, VkQueue queue)
{
    return *(uint32_t *)table_get(VK_OBJECT_TYPE_QUEUE, device, ID(queue));
}

static void GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *out)
{
    Device *device = device_of(handle);
    device->next.GetDeviceQueue(handle, family, index, out);
    free(table_set(VK_OBJECT_TYPE_QUEUE, device, ID(*out), duplicate(&family, sizeof family)));
}
HOOK(GetDeviceQueue)

static void GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *out)
{
    Device *device = device_of(handle);
    device->next.GetDeviceQueue2(handle, info, out);
    free(table_set(VK_OBJECT_TYPE_QUEUE, device, ID(*out), duplicate(&info->queueFamilyIndex, sizeof(uint32_t))));
}
HOOK(GetDeviceQueue2)

static void DestroyDevice(VkDevice handle, const VkAllocationCallbacks *memory)
{
    Device *device = device_of(handle);
    table_drop(VK_OBJECT_TYPE_QUEUE, device, free);
    table_drop(VK_OBJECT_TYPE_SWAPCHAIN_KHR, device, free);
    device->next.DestroyDevice(handle, memory);
}
HOOK(DestroyDevice)
