"""What one night hands on to the next."""
