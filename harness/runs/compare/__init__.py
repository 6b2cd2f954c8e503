"""Reduces two runs to what changed."""
