"""The phases that make the source folder."""
