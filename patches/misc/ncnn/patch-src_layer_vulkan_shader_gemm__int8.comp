Without local memory, gx4 and gy4 are declared twice in main() and the shader
does not compile. That is how Net runs an int8 Gemm on any device that does not
prefer local memory. Give the first pair the scope of the loop that uses it.

With fp16 arithmetic it also stores fp32 sums without a cast. Add the casts.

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
@@ -284,30 +284,30 @@ void main()
         {
             const ivec4 gi4 = gx4 * p.outhstep + gy * 4;
 
-            buffer_st1(top_blob_data, gi4.r, sumfp0.r);
-            if (gy4.g < p.M) buffer_st1(top_blob_data, gi4.r + 1, sumfp1.r);
-            if (gy4.b < p.M) buffer_st1(top_blob_data, gi4.r + 2, sumfp2.r);
-            if (gy4.a < p.M) buffer_st1(top_blob_data, gi4.r + 3, sumfp3.r);
+            buffer_st1(top_blob_data, gi4.r, afp(sumfp0.r));
+            if (gy4.g < p.M) buffer_st1(top_blob_data, gi4.r + 1, afp(sumfp1.r));
+            if (gy4.b < p.M) buffer_st1(top_blob_data, gi4.r + 2, afp(sumfp2.r));
+            if (gy4.a < p.M) buffer_st1(top_blob_data, gi4.r + 3, afp(sumfp3.r));
             if (gx4.g < p.N)
             {
-                buffer_st1(top_blob_data, gi4.g, sumfp0.g);
-                if (gy4.g < p.M) buffer_st1(top_blob_data, gi4.g + 1, sumfp1.g);
-                if (gy4.b < p.M) buffer_st1(top_blob_data, gi4.g + 2, sumfp2.g);
-                if (gy4.a < p.M) buffer_st1(top_blob_data, gi4.g + 3, sumfp3.g);
+                buffer_st1(top_blob_data, gi4.g, afp(sumfp0.g));
+                if (gy4.g < p.M) buffer_st1(top_blob_data, gi4.g + 1, afp(sumfp1.g));
+                if (gy4.b < p.M) buffer_st1(top_blob_data, gi4.g + 2, afp(sumfp2.g));
+                if (gy4.a < p.M) buffer_st1(top_blob_data, gi4.g + 3, afp(sumfp3.g));
             }
             if (gx4.b < p.N)
             {
-                buffer_st1(top_blob_data, gi4.b, sumfp0.b);
-                if (gy4.g < p.M) buffer_st1(top_blob_data, gi4.b + 1, sumfp1.b);
-                if (gy4.b < p.M) buffer_st1(top_blob_data, gi4.b + 2, sumfp2.b);
-                if (gy4.a < p.M) buffer_st1(top_blob_data, gi4.b + 3, sumfp3.b);
+                buffer_st1(top_blob_data, gi4.b, afp(sumfp0.b));
+                if (gy4.g < p.M) buffer_st1(top_blob_data, gi4.b + 1, afp(sumfp1.b));
+                if (gy4.b < p.M) buffer_st1(top_blob_data, gi4.b + 2, afp(sumfp2.b));
+                if (gy4.a < p.M) buffer_st1(top_blob_data, gi4.b + 3, afp(sumfp3.b));
             }
             if (gx4.a < p.N)
             {
-                buffer_st1(top_blob_data, gi4.a, sumfp0.a);
-                if (gy4.g < p.M) buffer_st1(top_blob_data, gi4.a + 1, sumfp1.a);
-                if (gy4.b < p.M) buffer_st1(top_blob_data, gi4.a + 2, sumfp2.a);
-                if (gy4.a < p.M) buffer_st1(top_blob_data, gi4.a + 3, sumfp3.a);
+                buffer_st1(top_blob_data, gi4.a, afp(sumfp0.a));
+                if (gy4.g < p.M) buffer_st1(top_blob_data, gi4.a + 1, afp(sumfp1.a));
+                if (gy4.b < p.M) buffer_st1(top_blob_data, gi4.a + 2, afp(sumfp2.a));
+                if (gy4.a < p.M) buffer_st1(top_blob_data, gi4.a + 3, afp(sumfp3.a));
             }
         }
     }
@@ -326,30 +326,30 @@ void main()
         {
             const ivec4 gi4 = gy4 * p.outhstep + gx * 4;
 
-            buffer_st1(top_blob_data, gi4.r, sumfp0.r);
-            if (gx4.g < p.N) buffer_st1(top_blob_data, gi4.r + 1, sumfp0.g);
-            if (gx4.b < p.N) buffer_st1(top_blob_data, gi4.r + 2, sumfp0.b);
-            if (gx4.a < p.N) buffer_st1(top_blob_data, gi4.r + 3, sumfp0.a);
+            buffer_st1(top_blob_data, gi4.r, afp(sumfp0.r));
+            if (gx4.g < p.N) buffer_st1(top_blob_data, gi4.r + 1, afp(sumfp0.g));
+            if (gx4.b < p.N) buffer_st1(top_blob_data, gi4.r + 2, afp(sumfp0.b));
+            if (gx4.a < p.N) buffer_st1(top_blob_data, gi4.r + 3, afp(sumfp0.a));
             if (gy4.g < p.M)
             {
-                buffer_st1(top_blob_data, gi4.g, sumfp1.r);
-                if (gx4.g < p.N) buffer_st1(top_blob_data, gi4.g + 1, sumfp1.g);
-                if (gx4.b < p.N) buffer_st1(top_blob_data, gi4.g + 2, sumfp1.b);
-                if (gx4.a < p.N) buffer_st1(top_blob_data, gi4.g + 3, sumfp1.a);
+                buffer_st1(top_blob_data, gi4.g, afp(sumfp1.r));
+                if (gx4.g < p.N) buffer_st1(top_blob_data, gi4.g + 1, afp(sumfp1.g));
+                if (gx4.b < p.N) buffer_st1(top_blob_data, gi4.g + 2, afp(sumfp1.b));
+                if (gx4.a < p.N) buffer_st1(top_blob_data, gi4.g + 3, afp(sumfp1.a));
             }
             if (gy4.b < p.M)
             {
-                buffer_st1(top_blob_data, gi4.b, sumfp2.r);
-                if (gx4.g < p.N) buffer_st1(top_blob_data, gi4.b + 1, sumfp2.g);
-                if (gx4.b < p.N) buffer_st1(top_blob_data, gi4.b + 2, sumfp2.b);
-                if (gx4.a < p.N) buffer_st1(top_blob_data, gi4.b + 3, sumfp2.a);
+                buffer_st1(top_blob_data, gi4.b, afp(sumfp2.r));
+                if (gx4.g < p.N) buffer_st1(top_blob_data, gi4.b + 1, afp(sumfp2.g));
+                if (gx4.b < p.N) buffer_st1(top_blob_data, gi4.b + 2, afp(sumfp2.b));
+                if (gx4.a < p.N) buffer_st1(top_blob_data, gi4.b + 3, afp(sumfp2.a));
             }
             if (gy4.a < p.M)
             {
-                buffer_st1(top_blob_data, gi4.a, sumfp3.r);
-                if (gx4.g < p.N) buffer_st1(top_blob_data, gi4.a + 1, sumfp3.g);
-                if (gx4.b < p.N) buffer_st1(top_blob_data, gi4.a + 2, sumfp3.b);
-                if (gx4.a < p.N) buffer_st1(top_blob_data, gi4.a + 3, sumfp3.a);
+                buffer_st1(top_blob_data, gi4.a, afp(sumfp3.r));
+                if (gx4.g < p.N) buffer_st1(top_blob_data, gi4.a + 1, afp(sumfp3.g));
+                if (gx4.b < p.N) buffer_st1(top_blob_data, gi4.a + 2, afp(sumfp3.b));
+                if (gx4.a < p.N) buffer_st1(top_blob_data, gi4.a + 3, afp(sumfp3.a));
             }
         }
     }
