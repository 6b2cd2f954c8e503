"""Has a driver compile modules, and tell what each needs of its GPU."""
