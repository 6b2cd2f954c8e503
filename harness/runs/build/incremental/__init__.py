"""Brings the tree of an edited port's last build up to date, in place of building it afresh."""
