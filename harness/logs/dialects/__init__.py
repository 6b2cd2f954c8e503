"""How each builder and CI service writes phases and verdicts: a file each, listed in `table`."""
