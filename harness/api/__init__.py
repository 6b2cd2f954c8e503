"""The workflows, which the command line and Python programs both use."""
