"""Programs of the host, which have no recipe and no container, on the portable drivers."""
