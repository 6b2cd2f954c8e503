"""The phases of a build, and the table that orders them."""
