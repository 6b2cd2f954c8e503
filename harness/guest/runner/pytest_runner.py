"""The pytest runner; `pytest_plugin.py` is its half inside pytest."""

import dataclasses
import json
import os
import re
import signal
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from ..protocol.tests import CHANNEL, Listed, Started
from ..protocol.wire import Refusal, Refused
from .base import Runner
from .channel import Channel

# The tests get a path and modules without the harness's. -P keeps the current folder off the path too: in a source
# tree it would shadow the installed package.
_START = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from guest.runner.pytest_plugin import main
del sys.path[0]
for name in [name for name in sys.modules if name.partition(".")[0] == "guest"]:
    del sys.modules[name]
sys.exit(main(sys.argv[1], sys.argv[2:]))
"""
STACK_FILE, STACK_SIGNAL = "python-stack", signal.SIGRTMAX - 1  # the file lies beside the request
_OF_PYTEST = re.compile(r"/(?:_pytest|pluggy)/|/pytest_plugin\.py|^<string>")


@dataclass(frozen=True)
class Request:
    names: tuple[str, ...] | None  # None to list them
    imports: tuple[str, ...]


class PyTest(Runner):
    failure_codes = (1,)

    def cases(self) -> Listed:
        events: list[object] = []
        with tempfile.TemporaryDirectory() as scratch:
            (channel := Path(scratch, "channel")).touch()
            argv = [*self._argv(None, Path(scratch)), "--collect-only"]
            self.capture(argv, {**self.plan.env, CHANNEL: str(channel)})
            Channel([Started, Listed, Refused], events.append, lambda line: None)(channel.read_bytes())
        match events[-1:]:
            case [Listed() as listed]:
                return listed
            case [Refused(message)]:
                raise Refusal(message)
            case [Started(name)]:
                raise Refusal(f"pytest exited while it imported {name}, and so listed no tests")
        raise Refusal("pytest exited before it had listed the tests")

    def argv(self, names: list[str], scratch: Path) -> list[str]:
        return self._argv(tuple(names), scratch)

    def own_stack(self, scratch: Path) -> str:
        """The plugin has put its process id into the file, and Python adds each thread's frames on a signal."""
        try:
            os.kill(int((scratch / STACK_FILE).read_bytes()), STACK_SIGNAL)
            for _ in range(50):
                time.sleep(0.1)
                if "File" in (said := (scratch / STACK_FILE).read_text("utf-8", "replace")):
                    break
        except (OSError, ValueError):
            return ""
        lines = []
        for thread in reversed(said.split("\n\n")):  # the main thread comes last
            found = re.findall(r'File "(.*)", line (\d+) in (.*)', thread)
            frames = [f"{name} at {file}:{line}" for file, line, name in found if not _OF_PYTEST.search(file)]
            lines += ["A thread of Python was at:"] if frames else []
            lines += [f"#{number} {frame}" for number, frame in enumerate(frames)]
        return "\n".join(lines)

    def _argv(self, names: tuple[str, ...] | None, scratch: Path) -> list[str]:
        request = scratch / "request.json"
        request.write_text(json.dumps(dataclasses.asdict(Request(names, self.plan.imports))))
        flags = ["-qq", "--color=no", "--tb=short", "--continue-on-collection-errors", f"-ocache_dir={scratch}/cache"]
        return ["python3", "-P", "-c", _START, str(request), *flags, *self.plan.args]
