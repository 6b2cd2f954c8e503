"""What each test and phase gave in earlier runs."""
