"""Runs the cases of the harness's own Vulkan programs, and reports each to the runner."""

import re
import sys
from collections.abc import Callable, Iterable

import vulkan as vk

from ..module.errors import BadModule
from ..protocol.tests import Ended, Started, Status
from ..protocol.wire import emit
from ..runner.excerpt import excerpt
from .errors import Unsupported


class Failure(Exception):
    """The case failed; the message says why."""


def error_name(error: Exception) -> str:
    """The package's VkErrorDeviceLost as Vulkan spells it."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", type(error).__name__).upper()


def run_cases(names: Iterable[str], run: Callable[[str], str]) -> None:
    """`run` returns the message of a pass. A case is announced first, so that a crash is laid at its door."""
    for name in names:
        emit(Started(name))
        status: Status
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
        emit(Ended(name, status, excerpt(message)))
        if lost:
            sys.exit(1)  # the rest of the batch needs a new device
