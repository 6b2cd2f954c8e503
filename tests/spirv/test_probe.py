"""What the probe makes of a driver that dies."""

import pytest

from harness.engines.protocol import Exit
from harness.guest.protocol.devices import Rate
from harness.guest.protocol.wire import Finished, line_of
from harness.maintain.host.probe import measure_each

SCENARIOS = ("fp32-scalar", "fp32-vec4", "copy-h2d")


class Dying:
    """Answers as the program in the container does, and ends with `code` at one scenario, or after the last."""

    def __init__(self, scenario, code):
        self.scenario, self.code = scenario, code

    def measure(self, device, scenarios, answers):
        answers.output(b'{"name": "a line of the driver\'s own"}\n')
        for name in (*scenarios, None):
            if name == self.scenario:
                answers.output(b"out of luck")
                return answers.close(Exit(self.code))
            answers.output(line_of(Rate(name=name, unit="", status="ok", value=1) if name else Finished()).encode())
        return answers.close(Exit(0))


@pytest.mark.parametrize("code", [0, 139])
@pytest.mark.parametrize(("scenario", "blamed"), [("fp32-vec4", "fp32-vec4"), (None, "copy-h2d")])
def test_a_driver_that_dies_costs_one_scenario(scenario, blamed, code):
    rates = list(measure_each(Dying(scenario, code), 0, SCENARIOS))
    assert [(rate.name, rate.status) for rate in rates] == [(n, "failed" if n == blamed else "ok") for n in SCENARIOS]
    assert rates[SCENARIOS.index(blamed)].reason == "the driver crashed or hung: out of luck"
