"""The pytest runner; `pytest_plugin.py` is its half inside pytest."""

import json
import tempfile
from pathlib import Path

from .base import Runner
from .messages import SuiteError


class PyTest(Runner):
    def cases(self) -> list[str]:
        with tempfile.TemporaryDirectory() as scratch:
            self.capture([*self._argv(None, Path(scratch)), "--collect-only"])
            answer = json.loads(Path(scratch, "answer.json").read_text())
        if answer["error"]:
            raise SuiteError(answer["error"])
        return list(answer["names"])

    def argv(self, names: list[str], scratch: Path) -> list[str]:
        return self._argv(names, scratch)

    def _argv(self, names: list[str] | None, scratch: Path) -> list[str]:
        request = scratch / "request.json"
        request.write_text(json.dumps({"names": names, "imports": self.plan.imports}))
        # -P keeps the current folder off the path: in a source tree it would shadow the installed package.
        plugin = ["python3", "-P", str(Path(__file__).with_name("pytest_plugin.py")), str(request)]
        flags = ["-qq", "--color=no", "--tb=short", "--continue-on-collection-errors", f"-ocache_dir={scratch}/cache"]
        return [*plugin, *flags, *self.plan.args]
