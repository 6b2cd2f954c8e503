"""The small faults that `harness mutate` plants in a module."""
