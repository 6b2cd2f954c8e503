"""Moves a port to a new version, and rewrites the files that follow from it."""
