Do not ask a device about dma-buf handles unless it has VK_EXT_external_memory_dma_buf.

The question itself is invalid without the extension (VUID-VkPhysicalDeviceExternalBufferInfo-handleType-parameter),
as on SwiftShader. libplacebo loads GetMemoryFdPropertiesKHR exactly when it enables the extension.

--- src/vulkan/malloc.c.orig
+++ src/vulkan/malloc.c
@@ -339,6 +339,9 @@
     if (!handle_type)
         return true;
 
+    if (handle_type == PL_HANDLE_DMA_BUF && !vk->GetMemoryFdPropertiesKHR)
+        return false;
+
     VkPhysicalDeviceExternalBufferInfo info = {
         .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO_KHR,
         .usage = usage,
