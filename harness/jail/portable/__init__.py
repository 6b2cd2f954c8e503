"""Drivers, layers and tools that load beside a program of the host, with no container and no root."""
