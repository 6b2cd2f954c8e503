Keep each shader's file name in the registry, for patch-src_gpu.cpp.

--- cmake/ncnn_add_shader.cmake.orig
+++ cmake/ncnn_add_shader.cmake
@@ -16,7 +16,7 @@ macro(ncnn_add_shader NCNN_SHADER_SRC)
     string(APPEND layer_shader_spv_data "#include \"layer/vulkan/shader/${NCNN_SHADER_COMP_HEADER_NAME}\"\n")
 
     get_filename_component(NCNN_SHADER_SRC_NAME_WE ${NCNN_SHADER_SRC} NAME_WE)
-    string(APPEND layer_shader_registry "{${NCNN_SHADER_SRC_NAME_WE}_comp_data,sizeof(${NCNN_SHADER_SRC_NAME_WE}_comp_data)},\n")
+    string(APPEND layer_shader_registry "{${NCNN_SHADER_SRC_NAME_WE}_comp_data,sizeof(${NCNN_SHADER_SRC_NAME_WE}_comp_data),\"${NCNN_SHADER_SRC_NAME_WE}.comp\"},\n")
 
     if(NCNN_COVERAGE)
         # prefix sums use the original files and are shared by all shader variants
