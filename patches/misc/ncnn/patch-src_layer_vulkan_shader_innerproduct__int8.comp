Read the descales as fp32; see the patch of innerproduct_vulkan.cpp.

--- src/layer/vulkan/shader/innerproduct_int8.comp.orig
+++ src/layer/vulkan/shader/innerproduct_int8.comp
@@ -23,7 +23,7 @@
 layout(binding = 0) readonly buffer bottom_blob { sint8vec4 bottom_blob_int8_data[]; };
 layout(binding = 1) writeonly buffer top_blob { sfpvec4 top_blob_data[]; };
 layout(binding = 2) readonly buffer weight_blob { sint8vec4 weight_data[]; };
-layout(binding = 3) readonly buffer weight_descales_blob { sfpvec4 weight_descales_data[]; };
+layout(binding = 3) readonly buffer weight_descales_blob { vec4 weight_descales_data[]; };
 layout(binding = 4) readonly buffer bias_blob { sfpvec4 bias_data[]; };
 
 layout(push_constant) uniform parameter
@@ -70,7 +70,7 @@
 #endif
     }
 
-    const vec4 descale = vec4(buffer_ld4(weight_descales_data, gx / 4));
+    const vec4 descale = weight_descales_data[gx / 4];
 
     afpvec4 sumfp32 = afpvec4(vec4(sum) * descale);
 
