"""All that runs inside a container. It imports nothing from the rest of the harness."""
