"""The base system, dependency layers, locks and drivers."""
