Name each module that ncnn compiles at run time after its source file, with one OpString.

The modules' hashes depend on the device, so nothing else tells a layer, a
debugger or the witness which shader was dispatched. The code is unchanged.

--- src/gpu.cpp.orig
+++ src/gpu.cpp
@@ -107,6 +107,7 @@ struct layer_shader_registry_entry
 {
     const char* comp_data;
     int comp_data_size;
+    const char* file_name;
 };
 
 #include "layer_shader_spv_data.h"
@@ -6441,6 +6442,29 @@ int compile_spirv_module(const char* com
     return compile_success ? 0 : -1;
 }
 
+// Adds an OpString where the debug section begins: after the capabilities, imports, entry points and execution modes.
+static void name_spirv_module(std::vector<uint32_t>& spirv, const char* file_name)
+{
+    size_t at = 5;
+    while (at < spirv.size())
+    {
+        const uint32_t op = spirv[at] & 0xffff;
+        if (op != 10 && op != 11 && !(op >= 14 && op <= 17) && op != 331)
+            break;
+
+        at += spirv[at] >> 16;
+    }
+
+    const size_t length = strlen(file_name);
+    std::vector<uint32_t> words(2 + length / 4 + 1, 0);
+    words[0] = (uint32_t)words.size() << 16 | 7;
+    words[1] = spirv[3]++; // the bound of the ids
+    for (size_t i = 0; i < length; i++)
+        words[2 + i / 4] |= (uint32_t)(unsigned char)file_name[i] << (i % 4 * 8);
+
+    spirv.insert(spirv.begin() + at, words.begin(), words.end());
+}
+
 int compile_spirv_module(int shader_type_index, const Option& opt, std::vector<uint32_t>& spirv)
 {
     if (shader_type_index < 0 || shader_type_index >= layer_shader_registry_entry_count)
@@ -6452,7 +6476,11 @@ int compile_spirv_module(int shader_type
     const char* comp_data = layer_shader_registry[shader_type_index].comp_data;
     int comp_data_size = layer_shader_registry[shader_type_index].comp_data_size;
 
-    return compile_spirv_module(comp_data, comp_data_size, opt, spirv);
+    const int ret = compile_spirv_module(comp_data, comp_data_size, opt, spirv);
+    if (ret == 0)
+        name_spirv_module(spirv, layer_shader_registry[shader_type_index].file_name);
+
+    return ret;
 }
 
 int resolve_shader_info(const uint32_t* spv_data, size_t spv_data_size, ShaderInfo& shader_info)
