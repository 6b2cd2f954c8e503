"""What the probe makes of a driver that dies, and of the types that need a newer compiler."""

import pytest

from harness import Workspace
from harness.engines.protocol import Exit
from harness.errors import HostError
from harness.guest.module.binary import requirements
from harness.guest.protocol.devices import Rate
from harness.guest.protocol.wire import Finished, line_of
from harness.maintain.host.probe import measure_all, measure_each
from harness.spirv.probe_modules import probe_modules

SCENARIOS = ("fp32-scalar", "fp32-vec4", "copy-h2d")
BF16_DOT, BF16_MATRIX, FP8_MATRIX = 5117, 5118, 4213  # SPIR-V's capabilities


class Dying:
    """Answers as the program in the container does, and ends with `code` at one scenario, or after the last."""

    def __init__(self, scenario, code):
        self.scenario, self.code = scenario, code

    def measure(self, device, scenarios, modules, answers):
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
    rates = list(measure_each(Dying(scenario, code), 0, SCENARIOS, None))
    assert [(rate.name, rate.status) for rate in rates] == [(n, "failed" if n == blamed else "ok") for n in SCENARIOS]
    assert rates[SCENARIOS.index(blamed)].reason == "the driver crashed or hung: out of luck"


class WithNewerTypes:
    def __init__(self, online):
        self.online = online

    def modules(self, *, newer):
        if newer and not self.online:
            raise HostError("cannot download shaderc")
        return {"bf16-matrix"} if newer else {"fp32-scalar"}

    def measure(self, device, scenarios, modules, answers):
        rates = [Rate(name=name, unit="", status="ok" if name in modules else "not compiled") for name in scenarios]
        answers.output("".join(map(line_of, (*rates, Finished()))).encode())
        return answers.close(Exit(0))


@pytest.mark.parametrize(("online", "late"), [(True, ("ok", "")), (False, ("not compiled", "cannot download shaderc"))])
def test_the_newer_compiler_is_needed_only_for_the_newer_types(online, late):
    rates = measure_all(WithNewerTypes(online), 0, ("bf16-matrix", "fp32-scalar"))
    assert [(rate.status, rate.reason) for rate in rates] == [late, ("ok", "")]


def test_the_newer_types_compile_and_validate(new_cache, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", new_cache())
    jail = Workspace(engine="bwrap").open_jail()
    modules = probe_modules(jail, print, newer=True)
    found = {path.stem: set(requirements(path.read_bytes()).capabilities) for path in modules.glob("*.spv")}
    assert found.keys() == {"bf16-dotprod", "bf16-matrix", "fp8-matrix", "bf8-matrix"}
    assert BF16_DOT in found["bf16-dotprod"]
    assert BF16_MATRIX in found["bf16-matrix"]
    assert FP8_MATRIX in found["fp8-matrix"] & found["bf8-matrix"]
