"""The command runner's protocol, as the shaders and kernels runners speak it."""

import re
import sys
from collections.abc import Callable, Iterable

import vulkan as vk

from ..module.errors import BadModule
from .errors import Unsupported


class Failure(Exception):
    """The case failed; the message says why."""


def error_name(error: Exception) -> str:
    """The package's VkErrorDeviceLost as Vulkan spells it."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", type(error).__name__).upper()


def run_cases(names: Iterable[str], run: Callable[[str], str]) -> None:
    """`run` returns the message of a pass. A case is announced first, so that a crash is laid at its door."""
    for name in names:
        print(f"harness: start {name}", flush=True)
        lost = False
        try:
            status, message = "Pass", run(name)
        except Unsupported as error:
            status, message = "Skip", str(error)
        except (Failure, BadModule) as error:
            status, message = "Fail", str(error)
        except vk.VkError as error:
            status, message = "Fail", f"the driver answered {error_name(error)}"
            lost = isinstance(error, vk.VkErrorDeviceLost)
        print(*filter(None, (message, f"harness: {status} {name}")), sep="\n", flush=True)
        if lost:
            sys.exit(1)  # the rest of the batch needs a new device
