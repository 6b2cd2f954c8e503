"""What a build or a test depends on, as values. Keys, reasons for a rebuild and diffs all work on these."""

from collections.abc import Iterable, Mapping
from typing import Literal, cast

from msgspec import Struct

Kind = Literal[
    "harness",  # the harness's own part in a result
    "system",  # the architecture, and a base system that is not the usual one
    "recipe",  # a section of the recipe, its plist or its time stamp
    "option",
    "file",  # in files/, or in a local source
    "source",  # a git checkout
    "patch",
    "distfile",
    "port",  # the installed files of a port that it needs
    "package",  # a Debian package of the root
    "compiler",  # one of the shader compiler's root
    "tests",  # the folder of tests, or of baselines
    "suite",
    "driver",
]


class Input(Struct, frozen=True, order=True, gc=False):
    kind: Kind
    name: str
    digest: str  # a hash, or the value itself where that is short
    version: str = ""  # of a package or a driver, for people

    @property
    def label(self) -> str:
        """Its key in a stored record."""
        return _LABELS.get((self.kind, self.name)) or f"{self.kind} {self.name}"


# Records and packages store inputs as labels with values. Most labels are the kind and the name.
_LABELS: dict[tuple[Kind, str], str] = {
    ("harness", "test runner"): "test runner",
    ("system", "architecture"): "architecture",
    ("system", "base"): "base system",
    ("recipe", "epoch"): "epoch",
    ("recipe", "pkg-plist"): "pkg-plist",
    ("port", "installed files"): "installed files",
    ("tests", "tests"): "folder tests",
    ("tests", "baselines"): "folder baselines",
}
_BY_LABEL = {label: identity for identity, label in _LABELS.items()}
_NO_INPUT = "shader compiler"  # some records hold a hash of the harness's own code, which changes no package
_VERSIONED = ("package", "compiler", "driver")


def stored_form(inputs: Iterable[Input]) -> dict[str, str]:
    return {item.label: f"{item.version} {item.digest}" if item.kind in _VERSIONED else item.digest for item in inputs}


def read_inputs(stored: Mapping[str, str]) -> tuple[Input, ...]:
    inputs = []
    for label, value in stored.items():
        if label == _NO_INPUT:
            continue
        kind, name = _BY_LABEL.get(label) or label.partition(" ")[::2]
        version, digest = value.partition(" ")[::2] if kind in _VERSIONED else ("", value)
        inputs.append(Input(cast(Kind, kind), name, digest, version))
    return tuple(inputs)
