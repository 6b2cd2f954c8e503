"""WGSL, compiled by tint. It has no preprocessor, so defines set its `override` constants."""

import glob
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from ...protocol.compiler import Task
from ..entries import choose_entry
from .table import TOOLS, Output, Read

# Directives must come before all else, so a preamble goes after those of the source.
_DIRECTIVES = re.compile(
    rb"(?:(?:\s|//[^\n]*+|/\*.*?\*/)*+(?:enable|requires|diagnostic)\b[^;]*;(?:[ \t]*(?://[^\n]*)?\n)?)*", re.DOTALL
)
_COPY = "shader.wgsl"
_MESSAGE = re.compile(rf"{re.escape(_COPY)}:(\d+):(\d+) (error|warning|note): (.*)")
_TRUTHS = {"true": "1", "false": "0"}


def compile_task(task: Task, read: Read) -> Output:
    text = read(task.source) or b""
    origins = [f"{task.source}:{number}" for number in range(1, text.count(b"\n") + 2)]
    if task.preamble:
        preamble, end = read(task.preamble) or b"", found.end() if (found := _DIRECTIVES.match(text)) else 0
        line = text.count(b"\n", 0, end)
        origins[line + 1 : line + 1] = [
            *(f"{task.preamble}:{number}" for number in range(1, preamble.count(b"\n") + 2)),
            origins[line],
        ]
        text = b"\n".join((text[:end], preamble, text[end:]))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, _COPY).write_bytes(text)
        done = _run(folder, "tint_info", "--json")
        if done.returncode:
            return Output(None, _messages(task, done, origins))
        entries = json.loads(done.stdout)["entry_points"]
        entry, _ = choose_entry(task, {each["name"]: each["stage"] for each in entries})
        values = ",".join(f"{name}={_TRUTHS.get(value, value)}" for name, value in task.defines.items())
        overrides = ("--overrides", values) if values else ()
        done = _run(folder, "tint", "--format", "spirv", "--entry-point", entry, "-o", "out.spv", *overrides)
        return Output(None if done.returncode else Path(folder, "out.spv").read_bytes(), _messages(task, done, origins))


def _run(folder: str, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    """It was built for a newer Debian than the root is, and so brings its own C library and loader."""
    home = f"{TOOLS}/tint"
    argv = [glob.glob(f"{home}/ld-linux*")[0], "--library-path", home, os.path.join(home, program), *arguments, _COPY]
    return subprocess.run(argv, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")


def _messages(task: Task, done: subprocess.CompletedProcess[str], origins: list[str]) -> str:
    placed = [found for line in done.stderr.split("\n") if (found := _MESSAGE.fullmatch(line))]
    said = [f"{origins[min(int(m[1]), len(origins)) - 1]}:{m[2]}: {m[3]}: {m[4]}" for m in placed]
    if done.returncode and not any(found[3] == "error" for found in placed):
        reason = (done.stderr + done.stdout).strip().rpartition("\n")[2] or f"tint ended with status {done.returncode}"
        advice = "; a define gives a number to an `override` of the source" if "override" in reason else ""
        said.append(f"{task.source}: error: {reason.rpartition('error: ')[2]}{advice}")
    return "\n".join(said)
