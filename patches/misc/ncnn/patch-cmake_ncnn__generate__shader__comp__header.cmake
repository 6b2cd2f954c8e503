Keep the empty lines of the embedded shaders, so that the line numbers of patch-src_gpu.cpp are those of the files.

--- cmake/ncnn_generate_shader_comp_header.cmake.orig
+++ cmake/ncnn_generate_shader_comp_header.cmake
@@ -4,12 +4,6 @@
 file(READ ${SHADER_SRC} comp_data)
 
 if(NOT NCNN_COVERAGE)
-    # skip leading comment
-    string(FIND "${comp_data}" "#version" version_start)
-    if(NOT ${version_start} EQUAL -1)
-        string(SUBSTRING "${comp_data}" ${version_start} -1 comp_data)
-    endif()
-
     # remove whitespace
     string(REGEX REPLACE "\n +" "\n" comp_data "${comp_data}")
 
@@ -18,9 +12,6 @@ if(NOT NCNN_COVERAGE)
 
     # replace more spaces to one space
     string(REGEX REPLACE "[ \t]+" " " comp_data "${comp_data}")
-
-    # remove empty line
-    string(REGEX REPLACE "\n[\n]+" "\n" comp_data "${comp_data}")
 endif()
 
 get_filename_component(SHADER_SRC_NAME_WE ${SHADER_SRC} NAME_WE)
