"""What a suite's `pictures` asks for, and what of it cannot work."""

from collections.abc import Iterator

from msgspec.structs import replace

from harness.errors import InputError
from harness.guest.protocol.pictures import FILES, FRAMES, MOST_PICTURES, TEST, TESTS, names_the_test
from harness.recipe.port import Port
from harness.recipe.schema import Suite
from harness.recipe.yaml_loader import Document
from harness.suites.pictures.goldens import TOP
from harness.suites.runners.table import RUNNERS, is_listed, is_single
from harness.suites.running.layers import CAMERA, STOPPER
from harness.text import suggest

_BY_EXIT_STATUS = ("command", "ctest", "meson")  # the runners under which a program that is ended early can pass


def picture_layers(suite: Suite) -> tuple[str, ...]:
    if not suite.pictures or not suite.pictures.frames:
        return ()
    return (CAMERA, STOPPER) if suite.pictures.stop else (CAMERA,)


def picture_variables(suite: Suite) -> dict[str, str]:
    if not (pictures := suite.pictures):
        return {}
    values = {FRAMES: ",".join(map(str, sorted(set(pictures.frames)))), FILES: "\n".join(pictures.files)}
    if pictures.frames and "*" not in pictures.tests:
        values[TESTS] = "\n".join(pictures.tests)
    return {name: value for name, value in values.items() if value}


def batched(suite: Suite) -> Suite:
    """The suite with a process for each test, where nothing else tells whose a picture is."""
    if suite.pictures and (suite.pictures.frames or not all(map(names_the_test, suite.pictures.files))):
        return replace(suite, batch=1)
    return suite


def check_pictures(port: Port) -> None:
    for index, suite in enumerate(port.recipe.tests):
        for key, message, hint in _problems(suite):
            raise Document(port.recipe_file).error_at(("tests", index, "pictures", *key), message, hint)
    names = [suite.name for suite in port.recipe.tests]
    for folder in sorted(port.folder.glob(f"{TOP}/*/*/")):
        if folder.name not in names and any(folder.rglob("*.png")):
            hint = f"rename or remove the folder; {suggest(folder.name, names)}"
            raise InputError(f"{folder}: holds golden images, and the recipe has no such suite", hint)


def _problems(suite: Suite) -> Iterator[tuple[tuple[str, ...], str, str]]:
    if not (pictures := suite.pictures):
        return
    apart = is_single(suite) or is_listed(suite)
    if RUNNERS[suite.runner].program:
        if pictures.flip is None or pictures != type(pictures)(flip=pictures.flip):
            yield (), f"the runner {suite.runner} presents no frame and writes no file", "set only `flip`"
    elif not pictures.frames and not pictures.files:
        yield (), "this asks for no picture", "add `frames:` or `files:`"
    if pictures.frames and not suite.needs_vulkan:
        yield ("frames",), "a suite that gets no driver presents no frame", "add `vulkan: required`"
    if pictures.frames and not apart:
        yield ("frames",), "frames are counted in each process, and this one runs several tests", "add `list:`"
    if len(set(pictures.frames)) > MOST_PICTURES:
        yield ("frames",), f"a test can have {MOST_PICTURES} pictures at most", "choose fewer frames"
    if pictures.stop and not pictures.frames:
        yield ("stop",), '"stop" ends a program after the last of `frames`, and there are none', "add `frames:`"
    if pictures.stop and suite.runner not in _BY_EXIT_STATUS:
        yield ("stop",), f"under {suite.runner}, a program that is ended gives no result", "remove `stop`"
    if any(not glob.strip() or "\n" in glob for glob in pictures.files):
        yield ("files",), "a glob must be one line of text", "write several as a list"
    if not apart and not all(map(names_the_test, pictures.files)):
        hint = f"put ${{{TEST}}} into each glob, where the file's name has the test's; or add `list:`"
        yield ("files",), "one process runs all of these tests, so nothing tells whose a file is", hint
    if not pictures.tests:
        yield ("tests",), "this leaves no test that makes a picture", "remove `tests`, which then means all"
