"""Says where in its source a shader goes over the limits of a profile."""
