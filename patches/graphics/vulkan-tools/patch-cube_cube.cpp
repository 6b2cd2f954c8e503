Newer Vulkan headers compare VULKAN_HPP_TYPESAFE_CONVERSION with 1, so it needs a value.

--height read its number into the wrong variable and then set the height to 0, with which vkcubepp crashed or hung.

--- cube/cube.cpp.orig
+++ cube/cube.cpp
@@ -39,7 +39,7 @@
 #include <memory>
 
 #define VULKAN_HPP_NO_EXCEPTIONS
-#define VULKAN_HPP_TYPESAFE_CONVERSION
+#define VULKAN_HPP_TYPESAFE_CONVERSION 1
 #include <vulkan/vulkan.hpp>
 
 #include "linmath.h"
@@ -903,8 +903,8 @@
         }
         if (strcmp(argv[i], "--height") == 0) {
             int32_t in_height = 0;
-            if (i < argc - 1 && sscanf(argv[i + 1], "%d", &height) == 1) {
-                if (height > 0) {
+            if (i < argc - 1 && sscanf(argv[i + 1], "%d", &in_height) == 1) {
+                if (in_height > 0) {
                     height = static_cast<uint32_t>(in_height);
                     i++;
                     continue;
