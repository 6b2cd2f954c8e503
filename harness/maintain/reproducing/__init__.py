"""Builds a package again, and says how two packages differ."""
