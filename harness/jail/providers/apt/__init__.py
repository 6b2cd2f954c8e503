"""apt, inside a base system or on this one."""
