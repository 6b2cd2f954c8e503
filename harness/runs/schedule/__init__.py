"""Where ports are built: in this process's threads, or on a Dask cluster."""
