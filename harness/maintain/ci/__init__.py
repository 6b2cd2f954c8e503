"""What `harness ci` does around a run: the cache as one file, the run to compare with, and the results."""
