"""The `kernels` runner: dispatches a module on buffers that a case describes, and compares them with NumPy's answer."""
