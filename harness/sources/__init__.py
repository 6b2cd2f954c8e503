"""Find, download, verify and unpack distfiles."""
