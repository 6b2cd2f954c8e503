"""The shaders of a source tree, and which of them compile as they stand."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from harness.engines.limits import overrun
from harness.engines.protocol import Job, Limits, Mount
from harness.errors import HostError
from harness.guest.protocol.compiler import Task
from harness.guest.spirv.compilers.table import LANGUAGES
from harness.jail.jail import Jail
from harness.maintain.drafting.survey.model import SourceTree
from harness.recipe.places import BASE_ENV
from harness.spirv.compiler import ShadersFailed, compile_shaders
from harness.spirv.languages import language_of, stage_of
from harness.store.files import copy_file, inside, set_plain_modes

USUAL_TARGET, NEWER_TARGET = "vulkan1.1", "vulkan1.3"
_ENDINGS = "|".join(ending for language in LANGUAGES.values() for ending in language.endings)
_ENTRY = re.compile(r"\bmain\s*\(|\[(?:numthreads|shader)\s*\(|@(?:compute|vertex|fragment)\b|\bOpEntryPoint\b")
_MOST_SHADERS = 2000


def find_shaders(tree: SourceTree) -> list[str]:
    """Those that are not only included by others."""
    named = tree.own(rf"(?i)[^*?\[\n]*\.(?:{_ENDINGS})")[:_MOST_SHADERS]
    return [name for name in named if stage_of(name, language_of(name)) or _ENTRY.search(tree.text(name))]


def try_shaders(jail: Jail, tree: SourceTree, sources: list[str]) -> dict[str, str]:
    """For each that compiles, its target. The compiler runs in a container, on a copy."""
    targets: dict[str, str] = {}
    with jail.cache.scratch() as scratch:
        (copy := scratch / "source").mkdir()
        for name in filter(re.compile(rf"(?i).*\.(?:{_ENDINGS}|h|hlsli|glsli|glslh|inc|inl)").fullmatch, tree.names):
            if (path := inside(tree.top, name)) and path.is_file():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                copy_file(path, copy / name)
        set_plain_modes(copy)
        for target in (USUAL_TARGET, NEWER_TARGET):
            if left := [source for source in sources if source not in targets]:
                targets |= dict.fromkeys(_compiling(jail, left, target, copy, scratch / target), target)
    return targets


def _compiling(jail: Jail, sources: list[str], target: str, copy: Path, folder: Path) -> list[str]:
    tasks = [
        Task(name=str(number), source=name, target=target, language=language, stage=stage_of(name, language))
        for number, (name, language) in enumerate((name, language_of(name)) for name in sources)
    ]
    for part in ("modules", "cache"):
        (folder / part).mkdir(parents=True)
    limits, failed, mounts = Limits(seconds=600), set[str](), (Mount(copy, "/mnt/src"),)
    view = Job(root=jail.base.root, argv=(), cwd="/mnt/src", env=BASE_ENV, mounts=mounts, limits=limits)
    try:
        ended = compile_shaders(
            jail,
            tasks,
            view=view,
            modules=folder / "modules",
            cache=folder / "cache",
            excluded=(),
            jobs=2,
            log=lambda line: None,
            progress=lambda done, total: None,
        )
    except ShadersFailed as error:
        failed = {name.partition(".")[0] for name in error.failed}
    else:
        if not ended.ok:
            raise HostError(stopped.reason if (stopped := overrun(ended, limits)) else "the shader compiler died")
    return [task.source for task in tasks if task.name not in failed]


def as_globs(tree: SourceTree, sources: Collection[str]) -> list[str]:
    """A glob where it matches no other file, so that the next shader in that folder is tested too."""
    alike = _by_glob(tree.names)
    return [
        word
        for glob, names in _by_glob(sorted(sources)).items()
        for word in ([glob] if len(names) == len(alike[glob]) else names)
    ]


def _by_glob(names: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[posixpath.join(posixpath.dirname(name), "*" + posixpath.splitext(name)[1])].append(name)
    return groups
