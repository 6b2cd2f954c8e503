"""A port whose source is git, as it was at any commit between the two runs."""

import functools
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from harness.credentials import without_credentials
from harness.errors import InputError
from harness.jail.providers.apt.settings import host_settings
from harness.recipe.git import Repository
from harness.recipe.port import PROJECT_FOLDER, PROJECT_RECIPE, RECIPE, Port
from harness.recipe.schema import Source
from harness.recipe.tree import load_port
from harness.runs.bisect.change import Key
from harness.runs.bisect.history import History
from harness.runs.bisect.port_changes import PortChanges
from harness.runs.restore.checkout import checkout_at, repository_of
from harness.sources.checkout.edits import Blob, tree_of, write_blobs
from harness.sources.checkout.frozen import frozen_checkout
from harness.sources.fetch import reach_of
from harness.sources.git import fetch_history
from harness.sources.kinds.github import repository_address
from harness.sources.names import tag_of
from harness.store.files import remove_tree


def _address(source: Source) -> str | None:
    return source.git or (repository_address(source) if source.github else None)


@dataclass(frozen=True)
class Commits:
    """For the change `key` of a port. `folder` is its own, and `near` are those around which a checkout may lie."""

    port: PortChanges
    key: Key
    folder: Path
    near: Sequence[Path]

    @property
    def exist(self) -> bool:
        return self._entry is not None or (self.key == self.port.key("checkout") and self.port.commits is not None)

    @property
    def _entry(self) -> int | None:
        """The number of the recipe's first changed source that is of one repository in both runs."""
        for number in () if self.port.new.checkout else self.port.entries.get(self.key, ()):
            old, new = (_address(port.recipe.source[number]) for port in (self.port.old, self.port.new))
            if old and old == new:
                return number
        return None

    def _with_login(self, source: Source) -> str:
        """A run holds no address's secret, but the user's own recipe may."""
        address, own = str(_address(source)), list[Source]()
        with suppress(InputError):
            own += load_port(self.port.new.home, self.port.new.origin, with_distinfo=False).recipe.source
        return next((each.git for each in own if each.git and without_credentials(each.git) == address), address)

    @functools.cached_property
    def history(self) -> History:
        if (number := self._entry) is None:
            assert self.port.commits
            found = repository_of(self.port.new.origin, frozen_checkout(self.port.new).record, self.near)
            assert found
            if found.value("rev-parse", "--is-shallow-repository") == "true" and not found.value(
                "merge-base", "--end-of-options", *self.port.commits
            ):
                raise InputError(
                    "this clone is shallow, and lacks the commits between them: run `git fetch --unshallow`"
                )
            return History(found, *self.port.commits)
        sources = [(port, port.recipe.source[number]) for port in (self.port.old, self.port.new)]
        names = [source.commit or tag_of(port, source) for port, source in sources]
        self.folder.mkdir()
        reach = reach_of(self.port.new, lambda: [host_settings().mirror])
        good, bad = fetch_history(reach, self._with_login(sources[1][1]), names, self.folder / ".git")
        return History(Repository(self.folder, self.folder), good, bad)

    @property
    def edited(self) -> tuple[str, ...]:
        """The files of the bad run's checkout that its commit does not have in that state."""
        if self._entry is not None:
            return ()
        old, new = (frozen_checkout(port).record for port in (self.port.old, self.port.new))
        return tuple(sorted({*new.edited, *new.filtered, *set(new.untracked).difference(old.untracked)}))

    def lay_out(self, tree: Path, taken: Container[Key], commit: str) -> None:
        if (number := self._entry) is not None:
            source = self.port.new.recipe.source[number]
            submodules = source.submodules if source.git else bool(source.submodules)
            keys = {"git": self._with_login(source), "commit": commit, "into": source.into, "serves": source.serves}
            flags = {"submodules": submodules, "wraps": source.wraps, "extract": source.extract}
            keys |= {name: str(value).lower() for name, value in flags.items() if value is not None}
            return self.port.lay_out(tree, taken, {number: {name: value for name, value in keys.items() if value}})
        self.port.lay_out(tree, taken, {})
        copy, repository = replace(self.port.new, tree=tree), self.history.repository
        if copy.is_project:
            _with_own_files(copy, repository, commit)
        return checkout_at(copy, repository, commit, frozen_checkout(self.port.old).record)


def _with_own_files(copy: Port, repository: Repository, commit: str) -> None:
    """A commit that has no recipe is built with the bad run's."""
    if PROJECT_RECIPE not in (files := tree_of(repository, commit)):
        return
    own = {f"{PROJECT_FOLDER}/": "", **({f"{copy.tests_at}/": "tests/"} if copy.tests_at else {})}
    names = {PROJECT_RECIPE: RECIPE}
    for start, place in own.items():
        names |= {name: place + name.removeprefix(start) for name in files if name.startswith(start)}
    contents = repository.blobs([files[name].blob for name in names])
    blobs: dict[str, Blob] = {names[name]: (files[name].kind, data) for name, data in zip(names, contents, strict=True)}
    patches = {name.removeprefix("patches/"): blobs.pop(name) for name in list(blobs) if name.startswith("patches/")}
    for folder, content in ((copy.folder, blobs), (copy.patch_folder, patches)):
        remove_tree(folder)
        write_blobs(folder, content.items())
