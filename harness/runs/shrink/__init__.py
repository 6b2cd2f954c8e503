"""From a failed test to one dispatch that shows the fault."""
