"""Makes a tree of recipes out of a package or a run."""
