"""Says where in its source a compute shader goes over the limits of a profile."""
