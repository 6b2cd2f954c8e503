"""What a recipe must obey beyond its types."""

import re
from collections.abc import Iterator

from harness.recipe.schema import Recipe, Source, Suite
from harness.text import suggest

SOURCE_KINDS = ("url", "pypi", "debian", "github", "git", "path")
TARGETS = tuple(f"vulkan1.{minor}" for minor in range(5))

Place = tuple[str | int, ...]
Problem = tuple[Place, str, str]  # where, what, and a hint


def source_kind(source: Source) -> str:
    return next(kind for kind in SOURCE_KINDS if getattr(source, kind))


def problems(recipe: Recipe) -> Iterator[Problem]:
    for index, source in enumerate(recipe.source):
        yield from _source(source, ("source", index))
    names = [suite.name for suite in recipe.tests]
    for index, suite in enumerate(recipe.tests):
        if suite.name in names[:index]:
            yield ("tests", index, "name"), f'two suites are named "{suite.name}"', "rename one"
        yield from _suite(suite, ("tests", index))
    for name, option in recipe.options.items():
        if (option.on.expect or option.off.expect) and recipe.uses != "cmake":
            yield ("options", name), "`expect` reads CMake's cache", "add `uses: cmake`"
    if recipe.spirv:
        targets: list[tuple[Place, str | None]] = [(("spirv", "collect_target"), recipe.spirv.collect_target)]
        for index, shaders in enumerate(recipe.spirv.shaders):
            place = ("spirv", "shaders", index)
            targets.append(((*place, "target"), shaders.target))
            targets += [((*place, "files", n, "target"), rule.target) for n, rule in enumerate(shaders.files)]
            for number, rule in enumerate(shaders.files):
                if rule.exclude is not None and not rule.exclude.strip():
                    yield (*place, "files", number, "exclude"), "an exclusion needs a reason", "write `exclude: why`"
            for define, values in shaders.matrix.items():
                if not values or not all(re.fullmatch(r"[\w.+-]+", value) for value in values):
                    hint = "values become part of a file name: list some, of letters, digits and . + - _"
                    yield (*place, "matrix", define), f'the values of "{define}" are not valid', hint
        for glob, reason in recipe.spirv.collect_exclude.items():
            if not reason.strip():
                yield ("spirv", "collect_exclude", glob), "an exclusion needs a reason", "write `GLOB: why`"
        for where, target in targets:
            if target is not None and target not in TARGETS:
                yield where, f'unknown target "{target}"', suggest(target, TARGETS)


def _source(source: Source, place: Place) -> Iterator[Problem]:
    if sum(bool(getattr(source, kind)) for kind in SOURCE_KINDS) != 1:
        yield place, "a source needs exactly one kind", "give one of " + ", ".join(SOURCE_KINDS)
    if source.git and not source.commit:
        yield place, "a git source needs a pinned commit", "add `commit:` with the whole hash"
    if source.git and source.git.startswith("-"):
        yield (*place, "git"), f'"{source.git}" is not the address of a repository', "give its URL"
    for key in ("url", "mirrors"):
        for index, url in enumerate(getattr(source, key)):
            if not re.match(r"(https?://[^/\s]+|file://[^/]*)/.", url):
                yield (*place, key, index), "this is not a URL of a file", "start it with http://, https:// or file://"


def _suite(suite: Suite, place: Place) -> Iterator[Problem]:
    if suite.runner == "command" and not suite.script:
        yield place, f'the suite "{suite.name}" has nothing to run', "add `script:`, or choose another `runner:`"
    for driver, reason in suite.drivers.items():
        if not reason.strip():
            yield (*place, "drivers", driver), f"leaving {driver} out needs a reason", f"write `{driver}: why`"
    for key in ("result", "start") if suite.parse else ():
        try:
            re.compile(getattr(suite.parse, key) or "")
        except re.error as error:
            yield (*place, "parse", key), f"not a regular expression: {error}", "the syntax is Python's"
