"""Lists and runs a suite's cases. It reports what happened; the host judges that against proof and baselines."""
