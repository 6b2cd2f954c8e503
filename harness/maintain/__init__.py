"""A port maintainer's tools."""
