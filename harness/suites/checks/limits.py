"""The check `limits`."""

from harness.suites.checks.protocol import Check
from harness.suites.running.layers import PROFILE

CHECK = Check(layer=PROFILE)
