"""The `layers` suite: `python3 -m layers list` and `python3 -m layers run NAME...`."""
