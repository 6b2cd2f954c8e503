The shader ignores fast_gelu and always uses the tanh approximation, which is up to 5e-4 away
from the GELU that the CPU computes by default. Test: GELU.shape-*.fp32

--- src/layer/vulkan/shader/gelu.comp.orig
+++ src/layer/vulkan/shader/gelu.comp
@@ -5,6 +5,7 @@
 
 #define shape_constant_id_offset 0
 layout(constant_id = 0) const uint n = 0;
+layout(constant_id = 1) const int fast_gelu = 0;
 
 layout(binding = 0) buffer bottom_top_blob { sfpvec4 bottom_top_blob_data[]; };
 
@@ -22,6 +23,17 @@ void main()
 
     afpvec4 v = buffer_ld4(bottom_top_blob_data, gi);
 
+    if (fast_gelu == 0)
+    {
+        // y = max(x, 0) - 0.5|x| * erfc(|x| / sqrt(2)), with erfc by Abramowitz and Stegun 7.1.26
+        const vec4 z = abs(vec4(v)) * 0.70710678f;
+        const vec4 t = 1.f / (1.f + 0.3275911f * z);
+        const vec4 series = t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
+        v = afpvec4(max(vec4(v), 0.f) - 0.70710678f * z * series * exp(-z * z));
+        buffer_st4(bottom_top_blob_data, gi, v);
+        return;
+    }
+
     // y = 0.5x * (1 + tanh(sqrt(2/Pi) * (x + 0.044715x^3)))
 
     afpvec4 x = afpvec4(0.79788452f) * (v + afpvec4(0.044715f) * v * v * v);
