Pass fast_gelu to the shader, for patch-src_layer_vulkan_shader_gelu.comp.

--- src/layer/vulkan/gelu_vulkan.cpp.orig
+++ src/layer/vulkan/gelu_vulkan.cpp
@@ -19,8 +19,9 @@ int GELU_vulkan::create_pipeline(const O
 {
     const Mat& shape = top_shapes.empty() ? Mat() : top_shapes[0];
 
-    std::vector<vk_specialization_type> specializations(1);
+    std::vector<vk_specialization_type> specializations(2);
     specializations[0].u32 = shape.total() * shape.elempack / 4;
+    specializations[1].i = fast_gelu;
 
     const int local_size_x = std::max(16, (int)vkdev->info.subgroup_size());
 
