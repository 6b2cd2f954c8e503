Read the descales as fp32; see the patch of innerproduct_vulkan.cpp.

--- src/layer/vulkan/shader/innerproduct_gemm_int8.comp.orig
+++ src/layer/vulkan/shader/innerproduct_gemm_int8.comp
@@ -30,7 +30,7 @@
 layout(binding = 2) readonly buffer bottom_blob_4 { sint8vec4 bottom_blob_int8_data_4[]; };
 layout(binding = 3) writeonly buffer top_blob_4 { sfpvec4 top_blob_data_4[]; };
 layout(binding = 4) readonly buffer weight_blob { sint8vec4 weight_data[]; };
-layout(binding = 5) readonly buffer weight_descales_blob { sfpvec4 weight_descales_data[]; };
+layout(binding = 5) readonly buffer weight_descales_blob { vec4 weight_descales_data[]; };
 layout(binding = 6) readonly buffer bias_blob { sfpvec4 bias_data[]; };
 
 layout(push_constant) uniform parameter
@@ -335,7 +335,7 @@
     const ivec4 gx4 = gx * 4 + ivec4(0, 1, 2, 3);
     const ivec4 gy4 = gy * 4 + ivec4(0, 1, 2, 3);
 
-    const vec4 descale = vec4(buffer_ld4(weight_descales_data, gx));
+    const vec4 descale = weight_descales_data[gx];
 
     vec4 sumfp0 = vec4(sum0) * descale;
     vec4 sumfp1 = vec4(sum1) * descale;
