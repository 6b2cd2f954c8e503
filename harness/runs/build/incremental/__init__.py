"""Brings the tree of a checkout's last build up to date, in place of building it afresh."""
