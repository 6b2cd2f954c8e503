"""Read, explain and compare build logs."""
