"""The check `sync`."""

from harness.suites.checks.protocol import Check
from harness.suites.running.layers import CHECKER

CHECK = Check(layer=CHECKER, default=True)
