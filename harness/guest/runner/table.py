"""The runners, by the names that a plan gives."""

from .base import Runner
from .catch2 import Catch2
from .command import Command
from .ctest import CTest
from .doctest import DocTest
from .gtest import GTest
from .meson import Meson
from .pytest_runner import PyTest

RUNNERS: dict[str, type[Runner]] = {
    "command": Command,
    "ctest": CTest,
    "meson": Meson,
    "gtest": GTest,
    "catch2": Catch2,
    "doctest": DocTest,
    "pytest": PyTest,
}
