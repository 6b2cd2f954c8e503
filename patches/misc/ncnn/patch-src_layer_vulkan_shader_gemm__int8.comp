Without local memory, gx4 and gy4 are declared twice in main() and the shader
does not compile. That is how Net runs an int8 Gemm on any device that does not
prefer local memory. Give the first pair the scope of the loop that uses it.

--- src/layer/vulkan/shader/gemm_int8.comp.orig
+++ src/layer/vulkan/shader/gemm_int8.comp
@@ -135,11 +135,11 @@ void main()
     if (gx * 4 >= p.N || gy * 4 >= p.M)
         return;
 #else
-    const int gy4 = gy * 4;
-    const int gx4 = gx * 4;
-
     for (int k4 = 0; k4 < K4p; k4++)
     {
+        const int gy4 = gy * 4;
+        const int gx4 = gx * 4;
+
         const ivec4 a = ivec4(i8buffer_sm4(A_int8_data, (gy4 + 0) * K4p + k4),
                               i8buffer_sm4(A_int8_data, (gy4 + 1) * K4p + k4),
                               i8buffer_sm4(A_int8_data, (gy4 + 2) * K4p + k4),
