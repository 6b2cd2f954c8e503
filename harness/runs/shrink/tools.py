"""Runs spirv-opt, spirv-reduce and spirv-dis in the jail."""

import os
import shlex
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError
from harness.guest.module.binary import Module, read_module
from harness.jail.guest import LineReader
from harness.jail.jail import Jail
from harness.jail.jobs import ENV, Log, run_for_lines
from harness.runs.shrink.modules import target_of
from harness.runs.shrink.replay import pipe_at, takes_turns
from harness.store.files import set_plain_modes

_FOLDER = "/mnt/tools"
_ASKS = "a candidate waits"
# spirv-reduce runs this for each candidate. The host answers with a line of the file `verdicts`, which is 3 here.
_QUESTION = f"""#!/bin/sh
spirv-val --target-env "$TARGET" --scalar-block-layout "$1" >/dev/null 2>&1 || exit 1
spirv-opt --target-env="$TARGET" --scalar-block-layout $PASSES "$1" -o candidate.spv >/dev/null 2>&1 || exit 1
echo "{_ASKS}"
read -r verdict <&3 || kill -KILL 0
exit "$verdict"
"""


class Tools:
    def __init__(self, jail: Jail, log: Log) -> None:
        self._jail, self._root = jail, jail.root(jail.resolve(["spirv-tools"]), log)

    def _job(self, folder: Path, module: Module, script: str, seconds: float, **env: str) -> Job:
        (folder / "in.spv").write_bytes(module.to_bytes())
        (folder / "in.spv").chmod(0o644)
        return Job(
            root=self._root,
            argv=("sh", "-ec", script),
            cwd=_FOLDER,
            env={**ENV, "TARGET": target_of(module), **env},
            mounts=(Mount(folder, _FOLDER, writable=True),),
            limits=Limits(seconds=seconds),
        )

    def _result(self, module: Module, script: str) -> tuple[bytes | None, list[str]]:
        with self._jail.cache.scratch() as folder:
            ended, lines = run_for_lines(self._jail.engine, self._job(folder, module, script, 60))
            return (folder / "out").read_bytes() if ended.ok else None, lines

    def optimized(self, module: Module, passes: Sequence[str]) -> Module | None:
        script = f"spirv-opt --target-env=$TARGET --scalar-block-layout {shlex.join(passes)} in.spv -o out"
        code, _ = self._result(module, f"{script}; spirv-val --target-env $TARGET --scalar-block-layout out")
        return read_module(code) if code else None

    def assembly(self, module: Module) -> str:
        text, lines = self._result(module, "spirv-dis --no-header in.spv -o out")
        if text is None:
            raise HostError("\n".join(("spirv-dis cannot read the module:", *lines[-5:])))
        return text.decode(errors="replace")

    def reduce(self, module: Module, passes: Sequence[str], wanted: Callable[[Module], bool], seconds: float) -> None:
        """`wanted` is asked about each valid candidate, after the `passes`. What it raises ends the search."""
        script = "exec 3<verdicts; setsid -w spirv-reduce --scalar-block-layout --step-limit=1000000"
        script += " --temp-file-prefix=/tmp/ in.spv -o /tmp/out.spv -- sh question"
        with self._jail.cache.scratch() as folder, ExitStack() as stack:
            (folder / "question").write_text(_QUESTION)
            (folder / "verdicts").touch()
            set_plain_modes(folder)
            job = self._job(folder, module, script, seconds, PASSES=" ".join(passes))

            def verdict() -> bytes:
                return b"0\n" if wanted(read_module((folder / "candidate.spv").read_bytes())) else b"1\n"

            if takes_turns(self._jail):
                # spirv-reduce always asks the same questions. So it gets all answers so far, and stops at the next.
                given = b""
                while run_for_lines(self._jail.engine, job).lines.count(_ASKS) > given.count(b"\n"):
                    (folder / "verdicts").write_bytes(given := given + verdict())
                return
            (folder / "verdicts").unlink()
            pipe = stack.enter_context(pipe_at(folder / "verdicts"))
            self._jail.engine.run(job, LineReader(lambda line: line == _ASKS and os.write(pipe, verdict())))
