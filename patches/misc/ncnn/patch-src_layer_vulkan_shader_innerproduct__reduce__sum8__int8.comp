Read the descales as fp32; see the patch of innerproduct_vulkan.cpp.

--- src/layer/vulkan/shader/innerproduct_reduce_sum8_int8.comp.orig
+++ src/layer/vulkan/shader/innerproduct_reduce_sum8_int8.comp
@@ -19,7 +19,7 @@
 
 layout(binding = 0) readonly buffer bottom_blob { ivec4 bottom_blob_data[]; };
 layout(binding = 1) writeonly buffer top_blob { sfpvec4 top_blob_data[]; };
-layout(binding = 2) readonly buffer weight_descales_blob { sfpvec4 weight_descales_data[]; };
+layout(binding = 2) readonly buffer weight_descales_blob { vec4 weight_descales_data[]; };
 layout(binding = 3) readonly buffer bias_blob { sfpvec4 bias_data[]; };
 
 layout(push_constant) uniform parameter
@@ -59,7 +59,7 @@
         sum += bottom_blob_data[v_offset + i];
     }
 
-    const vec4 descale = vec4(buffer_ld4(weight_descales_data, gx));
+    const vec4 descale = weight_descales_data[gx];
 
     sumfp32 += afpvec4(vec4(sum) * descale);
 
