"""The pytest plugin of the harness. It does nothing, and imports nothing of the harness, unless a flag asks for it.

It is outside the package because pytest loads it in every project, and some have a `harness` module of their own.
"""

import sys

import pytest

_FLAGS = (
    ("driver", "drivers", "append", "NAME", "lavapipe (the default), swiftshader or host"),
    ("driver-file", "driver_files", "append", "MANIFEST", "any other driver, by its manifest"),
    ("check", "checks", "append", "NAME", "look for this kind of fault, or for all; repeatable"),
    ("profile", "profile", "store", "NAME_OR_FILE", "the device that the tests see"),
    ("cpu", "cpu", "append", "GLOB", "tests that are meant to stay on the CPU; repeatable"),
    ("reach", "reach", "store", "WHAT", "what each test must reach: shader (the default), queue or device"),
    ("device-type", "device_type", "store", "TYPE", "what the tests are told: discrete or integrated"),
    ("logs", "logs", "store", "DIR", "where runs are kept (default: .harness/logs)"),
)
_SWITCHES = (
    ("", "on", True, "run on a software Vulkan driver, and fail each test that does not use it"),
    ("-line-coverage", "line_coverage", True, "record which lines of the shaders ran"),
    ("-no-validation", "validation", False, "without Khronos's validation layer"),
    ("-offline", "offline", True, "use the cache alone"),
)
# With one of these pytest runs no test, as when an editor asks for their names.
_WITHOUT_TESTS = (
    *("collectonly", "showfixtures", "show_fixtures_per_test", "setuponly", "setupplan"),
    *("markers", "cacheshow", "help", "version"),
)
_MARKERS = (
    "harness_cpu: the test is meant to stay on the CPU, so it needs no proof",
    "harness_proof_from(*fixtures): what these shared fixtures ran on the driver is proof for the test",
)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("harness", "proof and checks on a Vulkan driver; each of these flags implies --harness")
    for flag, name, value, text in _SWITCHES:
        group.addoption(f"--harness{flag}", dest=f"harness_{name}", action="store_const", const=value, help=text)
    for flag, name, action, unit, text in _FLAGS:
        group.addoption(f"--harness-{flag}", dest=f"harness_{name}", action=action, metavar=unit, help=text)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Before any conftest.py, which may make a device."""
    flags = vars(early_config.known_args_namespace)
    if any(map(flags.get, _WITHOUT_TESTS)):
        return
    names = [name for _, name, *_ in (*_SWITCHES, *_FLAGS)]
    if given := {name: value for name in names if (value := flags.get(f"harness_{name}")) is not None}:
        finders = sys.meta_path[:]  # pytest would rewrite the assertions of each module of the harness, which is slow
        sys.meta_path[:] = [finder for finder in finders if type(finder).__name__ != "AssertionRewritingHook"]
        try:
            from harness.api.in_pytest import start

            start(early_config, given)
        finally:
            sys.meta_path[:] = finders


def pytest_configure(config: pytest.Config) -> None:
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)
