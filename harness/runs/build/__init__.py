"""Takes one port through its phases, and resumes where the cache allows."""
