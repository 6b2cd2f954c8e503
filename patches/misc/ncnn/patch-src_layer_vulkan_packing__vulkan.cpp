With shape hints, Packing told its shaders a quarter of the packed channels, so that from 16
channels on most of the result was never written. Without hints it passes the whole count.

--- src/layer/vulkan/packing_vulkan.cpp.orig
+++ src/layer/vulkan/packing_vulkan.cpp
@@ -111,7 +111,7 @@ int Packing_vulkan::create_pipeline(cons
         {
             // pack1to4
             specializations[2 + 0].u32 = n;
-            specializations[2 + 1].u32 = c / 4;
+            specializations[2 + 1].u32 = c;
             specializations[2 + 2].u32 = stride;
 
             pipeline_packing_pack1to4 = new Pipeline(vkdev);
@@ -154,7 +154,7 @@ int Packing_vulkan::create_pipeline(cons
         {
             // pack4to1
             specializations[2 + 0].u32 = n;
-            specializations[2 + 1].u32 = c / 4;
+            specializations[2 + 1].u32 = c;
             specializations[2 + 2].u32 = stride;
 
             pipeline_packing_pack4to1 = new Pipeline(vkdev);
