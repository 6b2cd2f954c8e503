"""The phases that check the port and install what it depends on."""
