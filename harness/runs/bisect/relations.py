"""What Debian packages ask of each other, as their own files say it. Old versions are in no list of the archive."""

import functools
import operator
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from debian.deb822 import Deb822, PkgRelation
from debian.debian_support import version_compare

from harness.runs.restore.deb import control_of
from harness.store.records import DebianPackage

Root = Mapping[str, DebianPackage]  # by name
_OPERATORS = {"<<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">>": operator.gt}


class Relation(NamedTuple):
    name: str
    operator: str = ""
    version: str = ""


class Control(NamedTuple):
    source: str
    depends: tuple[tuple[Relation, ...], ...] = ()  # one of each
    conflicts: tuple[Relation, ...] = ()
    provides: tuple[Relation, ...] = ()


class Trouble(NamedTuple):
    """Why a package cannot be installed in a root."""

    package: DebianPackage
    lacks: tuple[Relation, ...] = ()
    clashes: str = ""


def read_control(file: Path) -> Control:
    stanza = Deb822(control_of(file))

    def relations(*fields: str) -> tuple[tuple[Relation, ...], ...]:
        parsed = (
            choices for field in fields if stanza.get(field) for choices in PkgRelation.parse_relations(stanza[field])
        )
        return tuple(tuple(Relation(each["name"], *(each["version"] or ())) for each in choices) for choices in parsed)

    return Control(
        source=stanza.get("Source", stanza["Package"]).split()[0],
        depends=relations("Pre-Depends", "Depends"),
        conflicts=tuple(choices[0] for choices in relations("Conflicts", "Breaks")),
        provides=tuple(choices[0] for choices in relations("Provides")),
    )


@functools.cache
def _fits(version: str, relation: Relation) -> bool:
    if relation.operator not in _OPERATORS:
        return True
    return bool(version) and _OPERATORS[relation.operator](version_compare(version, relation.version), 0)


class Relations:
    """Of a package whose file cannot be had, only the source is known."""

    def __init__(self, controls: Mapping[DebianPackage, Control]) -> None:
        self._controls = controls

    def control(self, package: DebianPackage) -> Control:
        folders = package.path.split("/")
        return self._controls.get(package) or Control(folders[-2] if folders[0] == "pool" else package.name)

    def _offers(self, root: Root) -> dict[str, list[tuple[str, str]]]:
        """For each real or virtual name: the packages that stand for it, each with the version that it claims."""
        offers = {name: [(name, package.version)] for name, package in root.items()}
        for name, package in root.items():
            for virtual in self.control(package).provides:
                offers.setdefault(virtual.name, []).append((name, virtual.version))
        return offers

    @staticmethod
    def _meeting(offers: Mapping[str, list[tuple[str, str]]], choices: Iterable[Relation]) -> list[str]:
        return [name for each in choices for name, version in offers.get(each.name, ()) if _fits(version, each)]

    def meeting(self, root: Root, choices: Iterable[Relation]) -> list[str]:
        return self._meeting(self._offers(root), choices)

    def troubles(self, root: Root) -> Iterator[Trouble]:
        offers = self._offers(root)
        for name, package in root.items():
            control = self.control(package)
            yield from (Trouble(package, each) for each in control.depends if not self._meeting(offers, each))
            clashing = self._meeting(offers, control.conflicts)
            yield from (Trouble(package, clashes=other) for other in clashing if other != name)

    def needed(self, root: Root, names: Iterable[str]) -> Root:
        """The named packages, and what they depend on."""
        offers = self._offers(root)
        pending = [name for wanted in names for name in self._meeting(offers, [Relation(wanted)])[:1]]
        kept = set(pending)
        for name in pending:
            for choices in self.control(root[name]).depends:
                meeting = self._meeting(offers, choices) or [each.name for each in choices if each.name in root]
                if meeting and kept.isdisjoint(meeting):
                    kept.add(meeting[0])
                    pending.append(meeting[0])
        return {name: package for name, package in root.items() if name in kept}
