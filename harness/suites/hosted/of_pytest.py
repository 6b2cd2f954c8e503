"""A command that is pytest, with a result for each of its tests."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from harness.guest.protocol.tests import FAILED, Batch, Result
from harness.guest.runner.ending import Rules, conclude, unlisted_results
from harness.jail.guest import GUEST_MOUNT
from harness.suites.hosted.marked import Listener
from harness.suites.hosted.program import Program
from harness.suites.hosted.wrappers import program_at

_PLUGIN = "harness_marks"
_ONLY = "HARNESS_ONLY"  # as in the plugin, which cannot be imported without pytest


def arguments_start(argv: Sequence[str]) -> int | None:
    """Where pytest's own arguments begin, if the command is pytest: also behind `python -m`, `uv run` or `env`."""
    at = program_at(argv, r"py\.?test(-3)?")
    return None if at is None else at + 1


class PyTest(Program):
    suite = runner = "pytest"

    def batches(self, first: Sequence[Result]) -> list[Batch]:
        return [Batch(tuple(dict.fromkeys(result.name for result in first if not result.of_process)))]

    def _run(self, names: list[str], folder: Path, env: dict[str, str]) -> list[Result]:
        (path := folder / "python").mkdir()
        shutil.copyfile(GUEST_MOUNT.source / "runner/pytest_marks.py", path / f"{_PLUGIN}.py")
        env["PYTHONPATH"] = ":".join(filter(None, (env.get("PYTHONPATH"), str(path))))
        at, more = arguments_start(self.argv) or len(self.argv), list[str]()
        if names:  # a second run leaves the reports and the list of failures of the first as they are
            (folder / "only.json").write_text(json.dumps(names), encoding="utf-8")
            env[_ONLY] = str(folder / "only.json")
            more = ["--maxfail=0", f"--junitxml={folder}/junit.xml", f"-ocache_dir={folder}/cache"]
        end = self.argv.index("--", at) if "--" in self.argv[at:] else len(self.argv)
        main = Listener(env, self.cpu)
        code = self._follow([*self.argv[:at], "-p", _PLUGIN, *self.argv[at:end], *more, *self.argv[end:]], env, main)
        rules = Rules(suite=self.name, timeout=self.bench.asked.timeout or 0, codes_are_the_recipes=False)
        results = []
        for channel in sorted(folder.glob("channel-*")):
            (worker := Listener(env, self.cpu)).catch_up(channel)
            own = unlisted_results(conclude(worker.tracker, 0, [], rules))
            # xdist itself reports a worker that died, and gives its other tests to a new one.
            results += [result for result in own if not (result.of_process and result.status == "Missing")]
        code = 0 if code == 1 and any(result.status in FAILED for result in results) else code
        return [*results, *unlisted_results(main.stacks.given_to(conclude(main.tracker, code, [], rules), ""))]
