"""What a launcher can learn of the ctest that started it: which test it runs, and how ctest will judge that."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.guest.protocol.tests import CHANNEL, Status
from harness.suites.hosted.of_ctest import Test, flag_value, list_tests
from harness.text import some

# With these, the discovery of GoogleTest, Catch2 and doctest has a program list its tests.
_LISTING = re.compile(r"--gtest_list_tests|--(dt-)?list-(tests|test-cases|test-suites|test-names-only|reporters)")
_LOG = re.compile(r"(.*)/Testing/Temporary/LastTest[^/]*\.tmp\w*")
_MOST_NAMED = 10


class Ancestor(NamedTuple):
    """A process of ctest."""

    process: int
    started: int  # with which its id is not taken for that of an earlier one

    @property
    def folder(self) -> Path:
        """Where its tests are. It changes its own current folder, but keeps its log open."""
        for link in Path(f"/proc/{self.process}/fd").iterdir():
            with suppress(OSError):
                if found := _LOG.fullmatch(os.readlink(link)):
                    return Path(found[1])
        return Path(os.readlink(f"/proc/{self.process}/cwd"))

    def cached(self, name: str) -> str | None:
        """A variable of the build folder's CMakeCache.txt."""
        for folder in (self.folder, *self.folder.parents):
            with suppress(OSError):
                text = (folder / "CMakeCache.txt").read_text("utf-8", "replace")
                return found[1] if (found := re.search(rf"^{name}:\w+=(.+)", text, re.MULTILINE)) else None
        return None

    def tests(self, scratch: Path) -> list[Test]:
        """Listed from another folder, since ctest would empty the log of the run that is under way."""
        (scratch / "CTestTestfile.cmake").write_bytes(b"subdirs([==[%s]==])\n" % os.fsencode(self.folder))
        words = os.fsdecode(Path(f"/proc/{self.process}/cmdline").read_bytes()).split("\0")
        chosen = flag_value("-C", words) or flag_value("--build-config", words) or self.cached("CMAKE_BUILD_TYPE")
        argv = [os.readlink(f"/proc/{self.process}/exe"), *(["-C", chosen] if chosen else [])]
        return list_tests(argv, {**os.environ, CHANNEL: os.devnull}, scratch)


def ctest_above() -> Ancestor | None:
    process = os.getppid()
    with suppress(OSError):
        while process:
            name, _, rest = Path(f"/proc/{process}/stat").read_bytes().partition(b"(")[2].rpartition(b")")
            if re.fullmatch(rb"ctest\d*", name):
                return Ancestor(process, int(rest.split()[19]))
            process = int(rest.split()[1])
    return None


def only_lists(argv: list[str]) -> bool:
    return any(map(_LISTING.fullmatch, argv[1:]))


def tests_with(argv: list[str], tests: list[Test]) -> list[Test]:
    """Those that this process may be. Several, if they differ in nothing that it can see."""

    def variables(test: Test) -> list[str]:
        return list(test.properties.get("ENVIRONMENT", ()))

    own = {f"{name}={value}" for name, value in os.environ.items()}
    found = [test for test in tests if test.command[-len(argv) :] == argv and not test.properties.get("DISABLED")]
    found = [
        test for test in found if os.path.realpath(test.properties.get("WORKING_DIRECTORY", ".")) == os.getcwd()
    ] or found
    most = max((len(variables(test)) for test in found if own.issuperset(variables(test))), default=None)
    return [test for test in found if own.issuperset(variables(test)) and len(variables(test)) == most] or found


def notes_on_unwatched(tests: list[Test]) -> list[str]:
    """CMake gives no launcher to a script, nor to `add_test(name program)`, and ctest passes those with no proof."""
    others = [test for test in tests if test.command and "launch" not in test.command]
    names = [test.name for test in others if not test.cpu and not test.properties.get("DISABLED")]
    if not names or not any("launch" in test.command for test in tests):  # a script of the user's may start it
        return []
    return [
        f"These tests have no launcher, so they need no proof and are not in this record: {some(names, _MOST_NAMED)}"
    ]


def status_in_ctest(test: Test, code: int, output: str) -> Status:
    """Of a program that has exited by itself."""

    def printed(key: str) -> bool:
        for pattern in test.properties.get(f"{key}_REGULAR_EXPRESSION", ()):
            with suppress(re.error):
                if re.search(
                    re.sub(r"\\(\w)|([{}])", lambda found: found[1] or f"\\{found[2]}", pattern), output, re.S
                ):
                    return True
        return False

    if code == test.properties.get("SKIP_RETURN_CODE") or printed("SKIP"):
        return "Skip"
    succeeded = printed("PASS") if test.properties.get("PASS_REGULAR_EXPRESSION") else code == 0
    return "Pass" if (succeeded and not printed("FAIL")) != bool(test.properties.get("WILL_FAIL")) else "Fail"
