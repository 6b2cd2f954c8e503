"""Prints the instance extensions that the Vulkan loader has with the driver of this environment."""

import ctypes

_NAME, _PROPERTIES = 256, 260  # the sizes of VkExtensionProperties' first member, and of all of it

if __name__ == "__main__":
    list_extensions = ctypes.CDLL("libvulkan.so.1").vkEnumerateInstanceExtensionProperties
    count = ctypes.c_uint32(1000)
    found = ctypes.create_string_buffer(count.value * _PROPERTIES)
    list_extensions(None, ctypes.byref(count), found)
    for start in range(0, count.value * _PROPERTIES, _PROPERTIES):
        print(found.raw[start : start + _NAME].partition(b"\0")[0].decode())
