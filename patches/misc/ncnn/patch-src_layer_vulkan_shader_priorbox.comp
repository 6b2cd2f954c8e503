With more than one min_size, the boxes of each size begin one slot after those of the last, so
they overwrite each other and the end of each cell is never written. Each size owns an equal
share of the cell, as on the CPU. Test: PriorBox.caffe-*

--- src/layer/vulkan/shader/priorbox.comp.orig
+++ src/layer/vulkan/shader/priorbox.comp
@@ -49,7 +49,7 @@ void main()
         return;
 
     // anchor and variance
-    int v_offset = (gz * psc(w) + gy) * num_prior + gx;
+    int v_offset = (gz * psc(w) + gy) * num_prior + gx * (num_prior / num_min_size);
     int var_offset = psc(w) * psc(h) * num_prior + v_offset;
 
     afp center_x = (afp(gy) + afp(offset)) * afp(p.step_w);
