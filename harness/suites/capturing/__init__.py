"""Runs a test under the recorder, and makes a capture of what that layer wrote."""
