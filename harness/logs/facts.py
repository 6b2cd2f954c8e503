"""Facts that read the same in every dialect: dependencies, checks, modules, warnings and staged files."""

import posixpath
import re
from re import Match

from harness.logs.model import Check, Dependency, SpirvModule, WarningGroup
from harness.logs.reading import Reading, Rules
from harness.logs.scan import Line

rules = Rules()  # a line that one of these matches is compared as a fact, not as text
names = Rules()
_WIDTH = 300


@names.on("\n=>> Building ", r"^=>> Building (\S+/\S+)")
def _origin(log: Reading, line: Line, match: Match[str]) -> None:
    log.origin = log.origin or match[1]


@names.on("\n=>> Package: ", r"^=>> Package: (\S+)")
@names.on("\n===> ", r"^===> +(?:(?:Extracting|Patching|Configuring|Building|Staging) for (\S+)|(\S+) depends on )")
def _package(log: Reading, line: Line, match: Match[str]) -> None:
    log.package = log.package or match[match.lastindex or 1]


def add_dependency(log: Reading, line: Line, name: str, version: str) -> None:
    if (name, version) not in log.dependencies and log.has_room(log.dependencies, "dependencies"):
        log.dependencies[name, version] = Dependency(name, version, line.number)


@rules.on("Installing /packages/", r"Installing /packages/All/([^\s_]+?)-(\d[^\s_-]*(?:-\d[^\s_-]*)?)\.deb\b")
@rules.on("Installing /packages/", r"Installing /packages/All/([^\s_]+)_([^\s_]+)(?:_\w+)?\.deb\b")
@rules.on("Installing /packages/", r"Installing /packages/All/(\S+)-([^\s-]+)\.(?:t[xgb]z|tzst|pkg|tar)\b")
@rules.on(("] Installing ", "- Installing ", "\nInstalling "), r"Installing ([^\s/]+)-([^\s-]+)\.\.\.(?: |$)")
@rules.on("\nSetting up ", r"^Setting up ([^\s:]+)(?::\w+)? \((\S+)\)")
@rules.on(("  Installing  ", "  Installing : "), r"^ +Installing +: (\S+)-([^\s-]+-[^\s-]+)\.\w+ ")
@rules.on((" x86_64 ", " noarch ", " aarch64 "), r"^ (\S+) +(?:x86_64|noarch|aarch64) +(\d\S*-\S+) +\S+ +[\d.]+ +\w+$")
def _dependency(log: Reading, line: Line, match: Match[str]) -> None:
    add_dependency(log, line, match[1], match[2])


@rules.on("\nSuccessfully installed ")
def _python_packages(log: Reading, line: Line, _: Match[str]) -> None:
    for word in line.text.split()[2:]:
        name, _dash, version = word[:_WIDTH].rpartition("-")
        if name and version[:1].isdigit():
            add_dependency(log, line, name, version)


@rules.on("\nchecking ", r"^checking (.+?)\.\.\. (?:\(cached\) )?(.+)")
@rules.on(("\n-- Looking for ", "\n-- Performing Test ", "\n-- Check"), r"^-- (?:Looking |Performing )?(.+?) - (.+)")
@rules.on(("\n-- The ",), r"^-- The (\S+ compiler) identification is (.+)")
@rules.on((": YES", ": NO"), r"^([A-Z].+?)(?: found)? ?: (YES|NO)\b")
def _check(log: Reading, line: Line, match: Match[str]) -> None:
    if log.has_room(log.checks, "configure checks"):
        log.checks.append(Check(match[1][:_WIDTH], match[2][:_WIDTH], line.number))


@rules.on(("\n-- Found ", "\n-- Could NOT find "), r"^-- (?:Found ([\w+-]+): |Could NOT find ([\w+-]+))")
def _cmake_package(log: Reading, line: Line, match: Match[str]) -> None:
    version = re.search(r'version "([^"]{1,40})"', line.text)
    result = "not found" if match[2] else f"found {version[1]}" if version else "found"
    if log.has_room(log.checks, "configure checks"):
        log.checks.append(Check(f"for {match[1] or match[2]}", result, line.number))


@rules.on("SPIR-V module ", r"SPIR-V module (\S+)\.spv(?: (\d{1,12}) bytes sha256:(\w+))?")
@rules.on(".spv", r"\] (?:Generating|Compiling|Building) (?:[\w-]+ ){0,2}(?<!module )(?:\S*/)?([^\s/]+)\.spv$()()")
def _module(log: Reading, line: Line, match: Match[str]) -> None:
    name, size, sha256 = match[1], match[2], match[3]
    if (size or name not in log.modules) and log.has_room(log.modules, "SPIR-V modules"):
        log.modules[name] = SpirvModule(name, line.number, int(size) if size else None, sha256 or None)


@names.on(" object ", r"\] (?:Building|Compiling) \S+ object ")
def _object(log: Reading, line: Line, _: Match[str]) -> None:
    log.objects += 1


@names.on(" executable ", r"\] Linking \S+ executable (?:\S*/)?(\S+)")
def _program(log: Reading, line: Line, match: Match[str]) -> None:
    if log.has_room(log.programs, "programs"):
        log.programs.setdefault(match[1], line.number)


@rules.on("\n=> Driver ", r"^=> Driver (\S+): (.+)")
def _driver(log: Reading, line: Line, match: Match[str]) -> None:
    if log.has_room(log.drivers, "drivers"):
        log.drivers.setdefault(match[1], Dependency(match[1], match[2][:_WIDTH], line.number))


@rules.on("\n=> Package ", r"^=> Package \S+ sha256:(\w+)")
def _package_hash(log: Reading, line: Line, match: Match[str]) -> None:
    log.package_sha256 = match[1]


_FLAG = re.compile(r" \[(-W[\w=+#,-]+)\]")


def _add_warning(log: Reading, line: Line, file: str | None, row: str | None, flag: str | None, message: str) -> None:
    message = message.strip()[:_WIDTH]
    key = file, row, flag, None if flag and row else message
    if known := log.warnings.get(key):
        log.warnings[key] = WarningGroup(file, known.source_line, flag, known.message, known.count + 1, known.line)
    elif log.has_room(log.warnings, "warnings"):
        log.warnings[key] = WarningGroup(file, int(row) if row else None, flag, message, 1, line.number)


@rules.on(
    (": warning: ", ": WARNING: "),
    r"(?:^|(?<=[\s\]]))([^\s:\]]++)(?::(\d{1,9})(?:[:.][\d.-]+)?)?: (?:warning|WARNING): ",
)
@rules.on("): warning ", r"(?:^|(?<=\s))([^\s(]++)\((\d{1,9})(?:,\d+)?\): warning ")
@rules.on("\nWARNING: ", r"^WARNING: (\S+):(\d{1,9}): ")
@rules.on("\n[WARNING] ", r"^\[WARNING\] (\S+):\[(\d{1,9}),\d+\] ")
@rules.on(("\nwarning: ", "\nWarning: "), r"^()()[Ww]arning: ")
def _warning(log: Reading, line: Line, match: Match[str]) -> None:
    message = line.text[match.end() :]
    if flag := _FLAG.search(message):
        message = message[: flag.start()]
    _add_warning(log, line, match[1] or None, match[2] or None, flag[1] if flag else None, message)


@rules.on("\nCMake ", r"^CMake (?:Deprecation )?Warning(?: \(dev\))?(?: at (\S+):(\d{1,9}) \(\w+\)| in \S+)?:(.*)")
def _cmake_warning(log: Reading, line: Line, match: Match[str]) -> None:
    _add_warning(log, line, match[1], match[2], None, match[3] or "".join(line.after(1)))


_STAGE = re.compile(r"/(?:stage|destdir|debian/tmp|BUILDROOT(?:/[^/]+-[^/]+)?)(?=/)")
_FOLDER = re.compile(r"/(?:s?bin|lib|libexec|include|etc|man\d|)$")


def _add_file(log: Reading, files: dict[str, int], line: Line, path: str) -> None:
    """Files are named as in a packing list: without the staging folder, and relative to /usr/local."""
    if stage := _STAGE.search(path):
        path = path[stage.end() :]
    if log.has_room(files, "staged files"):
        files.setdefault(path.replace("//", "/").removeprefix("/usr/local/")[:_WIDTH], line.number)


@rules.on("\nStaged: ", r"^Staged: (.+)")
@rules.on(" root/root ", r"^[-lh][-rwxsSt]{9} root/root +\d+ \S+ \S+ \.(/.+?)(?: -> .*| link to .*)?$")
def _staged(log: Reading, line: Line, match: Match[str]) -> None:
    _add_file(log, log.staged, line, match[1])


@rules.on(("\n-- Installing: ", "\n-- Up-to-date: "), r"^-- \S+: (.+)")
@rules.on("\nInstalling /", r"^Installing (/\S*/stage/\S+)$")
def _installed(log: Reading, line: Line, match: Match[str]) -> None:
    _add_file(log, log.installed, line, match[1])


@rules.on("\nInstalling ", r"^Installing (\S+) to (/\S+)$")
def _meson_installed(log: Reading, line: Line, match: Match[str]) -> None:
    _add_file(log, log.installed, line, f"{match[2]}/{posixpath.basename(match[1])}")


@names.on("install  -", r"^\s*(?:libtool: install: )?(?:/usr/bin/)?install((?: +-[mog] *\w+| +-[cpsDv]+)*+) +(?!-)")
@names.on("install -", r"^\s*(?:libtool: install: )?(?:/usr/bin/)?install((?: -[mog] *\w+| +-[cpsDv]+)++) +(?!-)")
def _install_command(log: Reading, line: Line, match: Match[str]) -> None:
    """install(1) does not say whether its last argument is a folder, so that is judged by its look."""
    words = line.text[match.end() :].split()
    # In a log that lost its line ends, the next command may follow the target.
    at = next((at for at, word in enumerate(words) if at and _STAGE.search(word)), 0)
    if not at or re.search(r"[$;&|*\\]", " ".join(words[: at + 2])):
        return
    sources, target = words[:at], words[at]
    files = [posixpath.basename(source.strip("'\"")) for source in sources]
    path = target.strip("'\"")
    last = posixpath.basename(path)
    folder = len(files) > 1 or _FOLDER.search(path) or ("." in files[0] and "." not in last and last not in files[0])
    for name in files:
        _add_file(log, log.installed, line, f"{path}/{name}" if folder and last != name else path)


def staged_files(log: Reading) -> dict[str, int]:
    """Each staged file with its line. CMake also lists the folders that it makes."""
    folders = {path.rpartition("/")[0] for path in log.installed}
    return log.staged or {path: line for path, line in log.installed.items() if path not in folders}
