"""The files that say which results are expected."""
