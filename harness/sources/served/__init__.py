"""What CMake and meson would download, and the sources that stand in for it."""
