"""One C program that shows a fault with nothing but the Vulkan loader. `c/` holds the parts that never change."""
