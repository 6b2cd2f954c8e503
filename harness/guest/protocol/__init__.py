"""The typed messages that host and guest exchange. `wire.py` carries them; each other file is one conversation."""
