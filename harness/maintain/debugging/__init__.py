"""A shell in a port's build, and patches made from its edits."""
