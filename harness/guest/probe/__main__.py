"""Measures scenarios on one device, and answers `Measure`."""

from functools import partial
from pathlib import Path

import vulkan as vk

from ..module.errors import BadModule
from ..protocol.devices import Measure, Rate
from ..protocol.wire import emit, serve
from ..vk.adapter import adapters
from ..vk.cases import Failure, error_name
from ..vk.device import Devices
from ..vk.errors import Unsupported
from .peak import NoModule, measure
from .scenarios import SCENARIOS, Scenario


def _rate(devices: Devices, scenario: Scenario, modules: Path) -> Rate:
    rate = partial(Rate, name=scenario.name, unit=scenario.unit)
    try:
        return rate(status="ok", value=measure(devices, scenario, modules))
    except Unsupported as error:
        return rate(status="unsupported", reason=str(error))
    except NoModule as error:
        return rate(status="not compiled", reason=str(error))
    except (Failure, BadModule) as error:
        return rate(status="failed", reason=str(error))
    except vk.VkError as error:
        return rate(status="failed", reason=f"the driver answered {error_name(error)}")


def measure_all(request: Measure) -> None:
    devices = Devices(adapters()[request.device])
    for name in request.scenarios:
        emit(_rate(devices, SCENARIOS[name], Path(request.modules)))


if __name__ == "__main__":
    serve(Measure, measure_all)
