"""The test runners."""
