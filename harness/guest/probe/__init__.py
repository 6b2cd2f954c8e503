"""Says what a driver is, and measures it."""
