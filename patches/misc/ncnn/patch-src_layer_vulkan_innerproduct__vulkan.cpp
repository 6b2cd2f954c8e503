Keep the descales of an int8 InnerProduct in fp32, as Convolution does.

A descale is the product of two small numbers and often lies below the least
normal fp16, 6.1e-5. The upload then flushed it to zero, and the layer gave its
bias alone.

--- src/layer/vulkan/innerproduct_vulkan.cpp.orig
+++ src/layer/vulkan/innerproduct_vulkan.cpp
@@ -808,7 +808,12 @@
 
     weight_data_int8_packed.release();
 
-    cmd.record_upload(weight_data_int8_descales, weight_data_int8_descales_gpu, opt);
+    Option opt_fp32 = opt;
+    opt_fp32.use_fp16_packed = false;
+    opt_fp32.use_fp16_storage = false;
+    opt_fp32.use_bf16_packed = false;
+    opt_fp32.use_bf16_storage = false;
+    cmd.record_upload(weight_data_int8_descales, weight_data_int8_descales_gpu, opt_fp32);
 
     weight_data_int8_descales.release();
     weight_data_int8_scales.release();
