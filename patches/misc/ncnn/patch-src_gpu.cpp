Name each module that ncnn compiles at run time after its source file, with one OpString.

The modules' hashes depend on the device, so nothing else tells a layer, a
debugger or the witness which shader was dispatched. The code is unchanged.

With NCNN_SHADER_DEBUG_INFO=1, the modules also get the file and the line of
each instruction, which findings and line coverage need.

--- src/gpu.cpp.orig
+++ src/gpu.cpp
@@ -107,6 +107,7 @@ struct layer_shader_registry_entry
 {
     const char* comp_data;
     int comp_data_size;
+    const char* file_name;
 };
 
 #include "layer_shader_spv_data.h"
@@ -5574,6 +5575,19 @@ public:
     std::vector<std::pair<const char*, typed_value> > definitions;
 };
 
+// The file of a built-in shader, if the environment asks for line numbers in the modules.
+static const char* debug_file_name(const char* comp_data)
+{
+    const char* wanted = getenv("NCNN_SHADER_DEBUG_INFO");
+    for (int i = 0; wanted && strcmp(wanted, "1") == 0 && i < layer_shader_registry_entry_count; i++)
+    {
+        if (layer_shader_registry[i].comp_data == comp_data)
+            return layer_shader_registry[i].file_name;
+    }
+
+    return 0;
+}
+
 int compile_spirv_module(const char* comp_string, const Option& opt, std::vector<uint32_t>& spirv)
 {
     // -1 for omitting the tail '\0'
@@ -6358,7 +6372,30 @@ int compile_spirv_module(const char* com
         const char* coverage_names[5] = {source_name, "ncnn-generated-extensions", "ncnn-generated-options", "src/ncnn_glsl_ext.comp", source_name};
         s.setStringsWithLengthsAndNames(coverage_datas, coverage_sizes, coverage_names, 5);
 #else
-        s.setStringsWithLengths(comp_datas, comp_data_sizes, 5);
+        const char* debug_file = debug_file_name(comp_data);
+        std::string debug_source;
+        const char* debug_text = 0;
+        int debug_size = 0;
+        if (debug_file)
+        {
+            int body_line = 1;
+            for (int i = 0; i < version_end_pos; i++)
+                body_line += comp_data[i] == '\n';
+
+            debug_source.append(comp_datas[0], comp_data_sizes[0]);
+            debug_source += "#extension GL_GOOGLE_cpp_style_line_directive : enable\n" + custom_exts + define_macro_data;
+            debug_source += "\n#line 1 \"ncnn_glsl_ext.comp\"\n";
+            debug_source.append(comp_datas[3], comp_data_sizes[3]);
+            debug_source += "\n#line " + std::to_string(body_line) + " \"" + debug_file + "\"\n";
+            debug_source.append(comp_datas[4], comp_data_sizes[4]);
+            debug_text = debug_source.c_str();
+            debug_size = (int)debug_source.size();
+            s.setStringsWithLengthsAndNames(&debug_text, &debug_size, &debug_file, 1);
+        }
+        else
+        {
+            s.setStringsWithLengths(comp_datas, comp_data_sizes, 5);
+        }
 #endif
 
         s.setEntryPoint("main");
@@ -6433,7 +6470,9 @@ int compile_spirv_module(const char* com
                 compile_success = false;
             }
 #else
-            glslang::GlslangToSpv(*ir, spirv);
+            glslang::SpvOptions spv_options;
+            spv_options.generateDebugInfo = debug_file != 0;
+            glslang::GlslangToSpv(*ir, spirv, &spv_options);
 #endif
         }
     }
@@ -6441,6 +6480,29 @@ int compile_spirv_module(const char* com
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
@@ -6452,7 +6514,11 @@ int compile_spirv_module(int shader_type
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
