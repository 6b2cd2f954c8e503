"""A display for tests that open windows."""
