--show-formats asked about the formats of extensions that the device lacks, which breaks
VUID-vkGetPhysicalDeviceFormatProperties-format-parameter on SwiftShader. The check that the other outputs make
looked for these device extensions among the instance's, and so never found them.

--- vulkaninfo/vulkaninfo.h.orig
+++ vulkaninfo/vulkaninfo.h
@@ -1765,7 +1765,7 @@
 
         // True if this extension is present
         if (format_range.extension_name != nullptr) {
-            return inst.CheckExtensionEnabled(format_range.extension_name);
+            return CheckPhysicalDeviceExtensionIncluded(format_range.extension_name);
         }
 
         // Otherwise, not supported.
@@ -1833,6 +1833,7 @@
 std::unordered_map<PropFlags, std::vector<VkFormat>> FormatPropMap(AppGpu &gpu) {
     std::unordered_map<PropFlags, std::vector<VkFormat>> map;
     for (auto fmtRange : gpu.supported_format_ranges) {
+        if (!gpu.FormatRangeSupported(fmtRange)) continue;
         for (int32_t fmt = fmtRange.first_format; fmt <= fmtRange.last_format; ++fmt) {
             VkFormatProperties props;
             gpu.inst.dll.fp_vkGetPhysicalDeviceFormatProperties(gpu.phys_device, static_cast<VkFormat>(fmt), &props);
