"""With no argument, prints each device's facts. With MODULES DEVICE SCENARIO..., measures those. All as JSON lines."""

import json
import sys
from pathlib import Path

import vulkan as vk

from ..vk.adapter import adapters
from ..vk.cases import Failure, error_name
from ..vk.device import Device
from ..vk.errors import Unsupported
from ..vk.identity import NOTABLE_FEATURES, identity
from .peak import NoModule, measure
from .scenarios import SCENARIOS


def describe() -> None:
    for adapter in adapters():
        facts = {
            "kind": adapter.kind,
            "limits": adapter.limits,
            "features": {name: adapter.has(name) for name in NOTABLE_FEATURES},
            "matrix_shapes": sorted({str(shape) for shape in adapter.matrix_shapes}),
        }
        print(json.dumps(identity(adapter) | facts))


def peak(modules: str, number: str, *names: str) -> None:
    device = Device(adapters()[int(number)])
    for name in names:
        result: dict[str, object] = {"name": name, "unit": SCENARIOS[name].unit}
        try:
            result |= {"status": "ok", "value": measure(device, SCENARIOS[name], Path(modules))}
        except Unsupported as error:
            result |= {"status": "unsupported", "reason": str(error)}
        except NoModule as error:
            result |= {"status": "not compiled", "reason": str(error)}
        except Failure as error:
            result |= {"status": "failed", "reason": str(error)}
        except vk.VkError as error:
            result |= {"status": "failed", "reason": f"the driver answered {error_name(error)}"}
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    peak(*sys.argv[1:]) if sys.argv[1:] else describe()
