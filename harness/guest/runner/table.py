"""The runners, by the names that a plan gives."""

from .base import Runner
from .command import Command
from .ctest import CTest
from .pytest_runner import PyTest

RUNNERS: dict[str, type[Runner]] = {"command": Command, "ctest": CTest, "pytest": PyTest}
