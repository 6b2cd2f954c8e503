"""Runs tests under a flavor's sanitizers, and fails each test during which one of them made a report."""

import dataclasses
import json
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import structs

from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError
from harness.guest.protocol.checks import Seen
from harness.guest.protocol.tests import FAILED, Result
from harness.guest.protocol.wire import Refusal
from harness.guest.runner.excerpt import joined
from harness.jail.configuration import Configuration
from harness.jail.guest import GUEST_MOUNT
from harness.jail.jobs import ENV, run_for_lines
from harness.jail.native import compiled_files
from harness.store.files import digest, make_folder, make_readable, tree_digest
from harness.suites.session import Session

_TOOLS, _REPORTS, _CHECK = "/opt/sanitizers", "/mnt/sanitizer-reports", "sanitizer"
_SOURCES = GUEST_MOUNT.source / "sanitizers"
# What these allocate is not the project's to free.
_OTHERS = (
    "libvulkan_",
    "/libvulkan.so",
    "libLLVM",
    "swiftshader",
    "/opt/driver/",
    "libVkLayer_khronos",
    "/opt/layers/",
)
_LEAKS = "".join(f"leak:{name}\n" for name in _OTHERS)
_DEFINES = {"REPORTS": _REPORTS, "CHECK": _CHECK, "LEAKS": _LEAKS}
# ASan looks for C++'s functions when it starts, and Python would load them only with the first module.
_MAKE = """compiler=$1 runtime=$2; shift 2
$compiler -O1 -D_GNU_SOURCE -Wall -Wextra -shared -fPIC -fvisibility=hidden -fno-builtin "$@" -o libreports.so
[ -z "$runtime" ] || echo "$(readlink -e "$($compiler -print-file-name="$runtime")") libstdc++.so.6" > preload
"""
_RUNTIMES = {"gcc": "libasan.so", "clang": "libclang_rt.asan-{}.so"}
_MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
_OPTIONS = {
    "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=1:color=never:print_legend=0",
    "LSAN_OPTIONS": f"suppressions={_TOOLS}/leaks.txt:print_suppressions=0",
    "UBSAN_OPTIONS": "print_stacktrace=1:print_summary=1:report_error_type=1:color=never",
}
_MOST_REPORTS, _MOST_BYTES, _MOST_LINES = 3, 64 << 10, 80
_AFTER = re.compile(r"Shadow bytes around|(?:  |=>)0x[0-9a-f]+:|==\d+==ABORTING")  # what follows a report's summary
_BUILD_ID = re.compile(r" \(BuildId: \w+\)")
_SUMMARY = re.compile(r"^SUMMARY: (.*)", re.MULTILINE)


def with_sanitizers(job: Job, session: Session) -> Job:
    """The job of a test. The suite's own options come last, and so stand."""
    flavor = Configuration.named(session.port.configuration).flavor
    if not flavor.sanitizers:
        return job
    machine = _MACHINES.get(session.jail.architecture, session.jail.architecture)
    runtime = _RUNTIMES[flavor.compiler].format(machine) if "asan" in flavor.sanitizers else ""
    defines = (f"-D{name}={json.dumps(value)}" for name, value in _DEFINES.items())
    argv = ("sh", "-ec", _MAKE, "sh", flavor.compiler, runtime, *defines, f"{GUEST_MOUNT.target}/sanitizers/reports.c")

    def make(folder: Path) -> None:
        mounts = (GUEST_MOUNT, Mount(folder, _TOOLS, writable=True))
        making = Job(root=job.root, argv=argv, cwd=_TOOLS, env=ENV, mounts=mounts, limits=Limits(seconds=600))
        ended, lines = run_for_lines(session.jail.engine, making)
        if not ended.ok:
            raise HostError("\n".join(("the library that saves sanitizers' reports does not compile:", *lines[-10:])))
        (folder / "leaks.txt").write_text(_LEAKS, encoding="utf-8")

    folder = session.jail.cache.obtain("vk-layers", digest([job.root.key, argv, tree_digest(_SOURCES)]), make)
    env = {name: f"{ours}:{job.env.get(name, '')}".rstrip(":") for name, ours in _OPTIONS.items()}
    # A program that is not sanitized itself, such as Python, can check a sanitized library only if ASan starts first.
    runtimes = (folder / "preload").read_text().split() if runtime else []
    if job.env.get("LD_PRELOAD") != "":
        env["LD_PRELOAD"] = " ".join((f"{_TOOLS}/libreports.so", *runtimes, *job.env.get("LD_PRELOAD", "").split()))
    if runtime:
        env["PYTHONMALLOC"] = job.env.get("PYTHONMALLOC", "malloc")
    return structs.replace(job, env=job.env | env, mounts=(*job.mounts, Mount(folder, _TOOLS)))


def refusal_of_setup(session: Session, tree: Path, started: float) -> Refusal | None:
    """Why what a suite's setup has compiled since then is no test of the flavor."""
    flavor = Configuration.named(session.port.configuration).flavor
    if not flavor.name or "flavor" in session.port.recipe.qa:
        return None
    found = [
        f"{name} was compiled without {lacking}"
        for name, lacking in compiled_files(tree, flavor, since=started)
        if lacking
    ]
    advice = 'call the compiler as "$CC" or "$CXX", or waive this with `qa: {flavor: the reason}`'
    return Refusal(f"its setup ignored the flavor: {'; '.join(found[:3])}\n{advice}") if found else None


class Reports:
    """Those of one container."""

    def __init__(self, session: Session, suite: str, folder: Path) -> None:
        self._suite, self._folder = suite, folder
        self._wanted = bool(Configuration.named(session.port.configuration).flavor.sanitizers)

    def armed(self, job: Job) -> Job:
        if not self._wanted:
            return job
        make_folder(self._folder)
        return structs.replace(job, mounts=(*job.mounts, Mount(self._folder, _REPORTS, writable=True)))

    def judged(self, results: list[Result]) -> list[Result]:
        """A report outside any test, such as that of leaks at the end, is its process's fault or else the suite's."""
        if not self._wanted:
            return results
        make_readable(self._folder)
        saved = {path.name: path for path in self._folder.iterdir() if path.is_file() and not path.is_symlink()}
        claimed = {name for result in results for name in _named(result.seen)}
        strays = sorted(saved.keys() - claimed)
        judged = []
        for result in results:
            names = _named(result.seen)
            if len(results) == 1 or (result.of_process and not names):
                names, strays = [*names, *strays], []
            judged.append(_failed(_without_notes(result), (saved[name] for name in names if name in saved)))
        if strays:
            judged.append(
                _failed(Result(name=self._suite, status="Pass", of_process=True), map(saved.__getitem__, strays))
            )
        return judged


def _named(seen: Seen) -> list[str]:
    return [each.note for each in seen.noted if each.check == _CHECK]


def _without_notes(result: Result) -> Result:
    seen, outside = (
        dataclasses.replace(part, noted=tuple(each for each in part.noted if each.check != _CHECK))
        for part in (result.seen, result.seen_outside)
    )
    return dataclasses.replace(result, seen=seen, seen_outside=outside)


def _failed(result: Result, files: Iterable[Path]) -> Result:
    reports = [_read(file) for file in list(files)[:_MOST_REPORTS]]
    if not reports:
        return result
    return dataclasses.replace(
        result,
        status=result.status if result.status in FAILED else "Fail",
        reason=joined(*dict.fromkeys(map(_headline, reports)), result.reason),
        output=_besides(result.output, reports),
        backtrace=joined(*map(_trimmed, reports), result.backtrace),
    )


def _besides(output: str, reports: list[str]) -> str:
    """What the test printed itself."""
    known = {line.strip() for report in reports for line in report.splitlines()}
    return "\n".join(line for line in output.splitlines() if line.strip() not in known and not _AFTER.match(line))


def _read(file: Path) -> str:
    with file.open("rb") as opened:
        return opened.read(_MOST_BYTES).decode(errors="replace")


def _headline(report: str) -> str:
    summary = _SUMMARY.search(report)
    return _BUILD_ID.sub("", summary[1]).strip().removesuffix(" in") if summary else "a sanitizer made a report"


def _trimmed(report: str) -> str:
    lines = [line for line in _BUILD_ID.sub("", _SUMMARY.sub("", report)).splitlines() if line.strip("= ")]
    return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], "..."])
