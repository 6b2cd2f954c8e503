"""The engine none: jobs run on this system itself, for a container that allows no other and for a host's GPU."""
