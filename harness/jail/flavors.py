"""Has a job compile in a flavor.

Many builds pass over CC and CFLAGS, so the usual names of a compiler lead to a script that adds the flavor's flags.
"""

from pathlib import Path

from msgspec.structs import replace

from harness.engines.protocol import Job, Mount
from harness.jail.configuration import SANITIZERS, Configuration, Flavor
from harness.store.cache import Cache
from harness.store.files import digest

FOLDER = "/opt/flavor"
_PROGRAMS = {"gcc": ("gcc", "g++"), "clang": ("clang", "clang++")}
_PREFIXES = ("", "x86_64-linux-gnu-", "aarch64-linux-gnu-")  # Python's builds use these
_WHOLE_STACKS = "-g1 -fno-omit-frame-pointer -fno-optimize-sibling-calls"

# The flags come first, so that a project can still leave a file or a check out.
_COMPILE = """#!/bin/sh
links= only_compiles=
for word do
    shift
    case $word in
        -s | -Wl,-s | -Wl,-S | -Wl,--strip-all | -Wl,--strip-debug) [ -z "{flags}" ] || continue ;;
        -c | -S | -E | -M | -MM | -fsyntax-only) only_compiles=1 ;;
        -*) ;;
        *) links=1 ;;
    esac
    set -- "$@" "$word"
done
[ -z "$links" ] || [ -n "$only_compiles" ] || set -- {link} "$@"
[ ! -x /usr/bin/ccache ] || exec /usr/bin/ccache /usr/bin/{program} {flags} "$@"
exec /usr/bin/{program} {flags} "$@"
"""
# As gcc does by itself. A library then links with --no-undefined, and Python can load it.
_SHARED_RUNTIME = (
    '-shared-libsan "-Wl,-rpath,$(dirname "$(/usr/bin/clang -print-file-name=libclang_rt.asan-$(uname -m).so)")"'
)
# A report names functions and lines only if the installed files keep them.
_STRIP = """#!/bin/sh
for word do case $word in -o* | --version | -V | --help) exec /usr/bin/strip "$@" ;; esac; done
"""


def packages_for(flavor: Flavor) -> tuple[str, ...]:
    """Its compiler, with the sanitizers' libraries and what names the lines in their reports."""
    if flavor.compiler == "clang":
        return ("clang", *(("libclang-rt-dev", "llvm") if flavor.sanitizers else ()))
    return ("gcc", "libc6-dev") if flavor.sanitizers else ()


def with_flavor(job: Job, cache: Cache, configuration: str) -> Job:
    flavor = Configuration.named(configuration).flavor
    if not flavor.name:
        return job
    scripts = _scripts(flavor)

    def write(folder: Path) -> None:
        folder.chmod(0o755)
        for name, text in scripts.items():
            (folder / name).write_text(text, encoding="utf-8")
            (folder / name).chmod(0o755)

    env = dict(zip(("CC", "CXX"), _PROGRAMS[flavor.compiler], strict=True)) | job.env
    env["PATH"] = f"{FOLDER}:{job.env['PATH']}"
    if "asan" in flavor.sanitizers:  # the leaks of a tool that the build runs are no reason to stop it
        env["ASAN_OPTIONS"] = f"detect_leaks=0:verify_asan_link_order=0:{job.env.get('ASAN_OPTIONS', '')}".rstrip(":")
    return replace(job, env=env, mounts=(*job.mounts, Mount(cache.obtain("flavors", digest(scripts), write), FOLDER)))


def _flags(flavor: Flavor) -> str:
    if not flavor.sanitizers:
        return ""
    flags = f"-fsanitize={','.join(SANITIZERS[name] for name in flavor.sanitizers)} {_WHOLE_STACKS}"
    # Code with nothing to check shows no other sign of this sanitizer.
    return f"{flags} -fno-sanitize-recover=all -frecord-gcc-switches" if "ubsan" in flavor.sanitizers else flags


def _scripts(flavor: Flavor) -> dict[str, str]:
    link = _SHARED_RUNTIME if flavor.sanitizers and flavor.compiler == "clang" else ""
    scripts = dict.fromkeys(("strip", "llvm-strip"), _STRIP) if flavor.sanitizers else {}
    for usual, gnu, program in zip(("cc", "c++"), _PROGRAMS["gcc"], _PROGRAMS[flavor.compiler], strict=True):
        text = _COMPILE.format(program=program, flags=_flags(flavor), link=link)
        scripts |= dict.fromkeys((usual, program, *(prefix + gnu for prefix in _PREFIXES)), text)
    return scripts
