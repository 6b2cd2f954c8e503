"""The checks for faults that only a GPU would show: a file for each that needs more than its row in the table."""
