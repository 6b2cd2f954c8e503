"""The ctest runner. Each ctest process runs one test at a time, so that its own lines mark them."""

import json
from pathlib import Path
from typing import Any

from .base import Runner
from .dialects import CTEST

# ctest honours these only among the tests of one process.
_LINKS = {"RUN_SERIAL", "RESOURCE_LOCK", "DEPENDS", "FIXTURES_SETUP", "FIXTURES_REQUIRED", "FIXTURES_CLEANUP"}


class CTest(Runner):
    dialect = CTEST
    default_batch = 8

    def cases(self) -> list[str]:
        return [test["name"] for test in self._tests()]

    def argv(self, names: list[str], scratch: Path) -> list[str]:
        (scratch / "names").write_text("".join(f"{name}\n" for name in names))
        return ["ctest", *self.plan.args, "--verbose", "-j1", "--tests-from-file", str(scratch / "names")]

    def waves(self, names: list[str]) -> list[list[list[str]]]:
        linked = set()
        for test in self._tests():
            properties = {item["name"]: item["value"] for item in test.get("properties", ())}
            if _LINKS & properties.keys():
                linked |= {test["name"], *properties.get("DEPENDS", ())}
        last = [name for name in names if name in linked]
        return [*super().waves([name for name in names if name not in linked]), [last] if last else []]

    def _tests(self) -> list[dict[str, Any]]:
        text = self.capture(["ctest", *self.plan.args, "--show-only=json-v1"])
        return list(json.loads(text[text.index("{") :])["tests"]) if "{" in text else []
