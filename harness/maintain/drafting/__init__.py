"""Starts trees and ports, and checks recipes without building."""
