"""Plants faults in shaders to see whether the tests notice, and finds the tests that add nothing."""
