"""The shader compilers: a file for each language, and the table that chooses among them."""
