"""From requirements to exact packages: those of the lock, else those chosen before, else today's."""

import importlib
from collections.abc import Iterable, Sequence
from typing import Protocol, cast

from msgspec import Struct

from harness.jail.foreign.renewal import last_renewal
from harness.jail.foreign.target import Target, target_of
from harness.jail.jail import Jail, Resolved
from harness.jail.locks import Pins
from harness.recipe.foreign import CONDA, PYPI, of_registry
from harness.store.files import digest
from harness.store.records import DebianPackage

Packages = tuple[DebianPackage, ...]
_RESOLVERS = {PYPI: "pypi_resolver", CONDA: "conda_solver"}  # they are slow to import
_LONGEST_REQUEST = 300


class Resolver(Protocol):
    """A file of providers/."""

    def resolve(self, jail: Jail, target: Target, wanted: Sequence[str]) -> Packages: ...


class Question(Struct, frozen=True):
    registry: str
    target: Target
    wanted: tuple[str, ...]

    @property
    def request(self) -> str:
        """Its key in a lock."""
        listed = " | ".join(self.wanted)
        if len(listed) > _LONGEST_REQUEST:
            listed = f"{len(self.wanted)} requirements, sha256 {digest(self.wanted)}"
        return f"{self.registry}:{listed} (for {self.target})"


class Foreign(Struct, frozen=True):
    """All that a job gets of both registries."""

    target: Target
    pins: Pins

    @property
    def packages(self) -> Packages:
        return tuple(package for packages in self.pins.values() for package in packages)


def questions(dependencies: Iterable[str], target: Target) -> list[Question]:
    names = list(dependencies)
    return [Question(name, target, tuple(wanted)) for name in _RESOLVERS if (wanted := of_registry(name, names))]


def choose_foreign(jail: Jail, dependencies: Iterable[str], root: Resolved) -> Foreign:
    target = target_of(root, jail.architecture)
    pins = {question.request: _answer(jail, question) for question in questions(dependencies, target)}
    jail.used.update(pins)
    return Foreign(target, pins)


def _answer(jail: Jail, question: Question) -> Packages:
    if (pinned := jail.foreign_pins.get(question.request)) is not None:
        return pinned
    key = digest([question, last_renewal(jail.cache, jail.base.record.name)])
    if (answer := jail.cache.load("resolutions", key, Packages)) is not None:
        return answer
    with jail.cache.lock("resolutions", key):
        if (answer := jail.cache.load("resolutions", key, Packages)) is None:
            jail.base.need_network(f"a choice of packages for {question.request}")
            jail.base.notify(f"Choosing packages for {question.request}")
            module = importlib.import_module(f"harness.jail.providers.{_RESOLVERS[question.registry]}")
            answer = cast(Resolver, module).resolve(jail, question.target, question.wanted)
            jail.cache.save("resolutions", key, answer)
        return answer
