"""What this host can do, and what its cache holds."""
