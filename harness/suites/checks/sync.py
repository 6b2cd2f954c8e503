"""The check `sync`. The checker layer follows dispatches and copies; for the rest it adds Khronos's validation."""

from harness.guest.protocol.checks import HAZARDS
from harness.suites.checks.protocol import Check, Setup
from harness.suites.running.layers import CHECKER

# The layer's guess at what shaders touch stays off. It takes each descriptor's whole range, which raises false alarms,
# and its time grows with the square of the dispatches in a command buffer.
_SETUP = Setup(env={"VK_KHRONOS_VALIDATION_VALIDATE_SYNC": "true", HAZARDS: "1"})

CHECK = Check(layer=CHECKER, default=True, setup=lambda _: _SETUP)
