"""A run as a static site."""
