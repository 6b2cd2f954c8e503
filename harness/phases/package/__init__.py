"""The phases that stage the files and make the package."""
