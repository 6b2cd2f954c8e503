"""What finds, downloads and installs packages."""
