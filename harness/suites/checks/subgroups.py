"""The check `subgroups`."""

from harness.suites.checks.protocol import Check
from harness.suites.running.layers import CHECKER

CHECK = Check(layer=CHECKER)
