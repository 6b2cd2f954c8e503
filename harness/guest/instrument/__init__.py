"""Adds the checks to a module. The checker layer calls this for each module that it has not seen before."""
