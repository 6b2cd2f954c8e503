"""A git checkout as a port's source: list its files, take them into a snapshot, and say how they differ from HEAD."""
