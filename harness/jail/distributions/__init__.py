"""The systems that a base can be: one file for each, and a row in `table`."""
