"""The checks that change a module, to see whether a test passes in a second run too."""
