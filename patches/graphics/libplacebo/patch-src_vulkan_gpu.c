Make pl_gpu_finish wait for the queues too, and not only for the semaphores of their commands.

This works round a race in lavapipe (Mesa 25.0). Its submission thread signals a command's timeline semaphore, and only
then lets go of the timeline semaphores that the command waited for. A program that has seen the signal may destroy
those at once, as libplacebo does, and the thread then locks a mutex in freed memory. On a busy machine the Vulkan test
died of SIGSEGV in that thread in 12 of 75 runs, while its main thread was in vkDestroyDevice, and in none of 150 with
this patch. Debian's Mesa has no symbols, so the freed semaphore is inferred.

--- src/vulkan/gpu.c.orig
+++ src/vulkan/gpu.c
@@ -733,6 +733,15 @@
     struct vk_ctx *vk = p->vk;
     CMD_SUBMIT(NULL);
     vk_wait_idle(vk);
+
+    for (int i = 0; i < vk->pools.num; i++) {
+        const struct vk_cmdpool *pool = vk->pools.elem[i];
+        for (int n = 0; n < pool->num_queues; n++) {
+            vk->lock_queue(vk->queue_ctx, pool->qf, n);
+            vk->QueueWaitIdle(pool->queues[n]);
+            vk->unlock_queue(vk->queue_ctx, pool->qf, n);
+        }
+    }
 }
 
 static bool vk_gpu_is_failed(pl_gpu gpu)
