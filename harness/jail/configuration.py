"""A configuration: a base system and a flavor. Its name says all of it, and is fit for a file's name."""

import functools
import re
from collections.abc import Sequence

from msgspec import Struct

from harness.errors import InputError
from harness.text import suggest

RELEASES = ("trixie", "bookworm", "testing", "sid")  # the first is the default
COMPILERS = ("gcc", "clang")  # likewise
SANITIZERS = {"asan": "address", "ubsan": "undefined"}  # with their names in -fsanitize=
DEFAULT_NAME = "default"  # what people call the configuration whose name is empty

_MEANT = {
    "stable": "trixie",
    "oldstable": "bookworm",
    "unstable": "sid",
    "forky": "testing",
    "address": "asan",
    "undefined": "ubsan",
    "llvm": "clang",
    "g++": "gcc",
    "clang++": "clang",
}
_PART = r"[A-Za-z0-9][\w.-]*"
_IMAGE = re.compile(rf"(?:{_PART}(?::\d+)?/)*{_PART}(?::{_PART})?(?:@sha256:[0-9a-f]{{64}})?", re.ASCII)
_LONGEST_IMAGE = 140
# No image's name holds "=" or "~", and a file's name is better off without these.
_IN_A_NAME = (("@", "~~"), ("/", "~"), (":", "="))


class Flavor(Struct, frozen=True):
    compiler: str = COMPILERS[0]
    sanitizers: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Flavor":
        known = (*COMPILERS, *SANITIZERS)
        words = (text,) if text in _MEANT else text.split("+")
        for word in (word for word in words if word not in known):
            if len(parts := re.split(r"[-,_/ ]+", word)) > 1 and set(parts) <= set(known):
                hint = f'write "{"+".join(parts)}" for one build, or give --flavor once for each build'
                raise InputError(f'unknown flavor "{text}"', hint)
            other_tool = word.endswith("san") and word != "san" and word[0] in "tmlh"
            hint = f"choose from: {', '.join(known)}" if other_tool else suggest(_MEANT.get(word, word), known)
            raise InputError(f'unknown flavor "{word or text}"', hint)
        if len(compilers := [name for name in COMPILERS if name in words]) > 1:
            raise InputError(f'the flavor "{text}" names two compilers', "give --flavor once for each")
        return cls(next(iter(compilers), COMPILERS[0]), tuple(name for name in SANITIZERS if name in words))

    @property
    def name(self) -> str:
        """Empty for the default one."""
        return "+".join((*([] if self.compiler == COMPILERS[0] else [self.compiler]), *self.sanitizers))


def parse_base(text: str) -> str:
    """A release or an image; empty for the default. An image has a tag or a slash, so that no slip is pulled."""
    if text in RELEASES:
        return "" if text == RELEASES[0] else text
    if not re.search("[:/]", text):
        hint = f"{suggest(_MEANT.get(text, text), RELEASES)} (an image is written with its tag, as in ubuntu:24.04)"
        raise InputError(f'unknown base "{text}"', hint)
    if len(text) > _LONGEST_IMAGE or not _IMAGE.fullmatch(text):
        hint = f"write it as for `docker pull`, in at most {_LONGEST_IMAGE} characters"
        raise InputError(f'the base "{text[: 2 * _LONGEST_IMAGE]}" is not the name of an image', hint)
    return text


class Configuration(Struct, frozen=True):
    base: str = ""
    flavor: Flavor = Flavor()

    @staticmethod
    @functools.cache
    def named(name: str) -> "Configuration":
        """From its name, or from what a user would write for it, such as `trixie+gcc` or `ubuntu:24.04+asan`."""
        if name in ("", DEFAULT_NAME):
            return Configuration()
        first, _, rest = name.partition("+")
        if first in (*COMPILERS, *SANITIZERS):
            return Configuration("", Flavor.parse(name))
        for plain, written in _IN_A_NAME:
            first = first.replace(written, plain)
        if first not in RELEASES and not re.search("[:/]", first):
            known = (DEFAULT_NAME, *RELEASES, *COMPILERS, *SANITIZERS)
            raise InputError(f'unknown base or flavor "{first}"', suggest(_MEANT.get(first, first), known))
        return Configuration(parse_base(first), Flavor.parse(rest) if rest else Flavor())

    @property
    def name(self) -> str:
        base = self.base
        for plain, written in _IN_A_NAME:
            base = base.replace(plain, written)
        return "+".join(filter(None, (base, self.flavor.name)))

    @property
    def is_image(self) -> bool:
        return bool(self.base) and self.base not in RELEASES

    @property
    def flags(self) -> tuple[str, ...]:
        """The words that ask for it on a command line."""
        given = {"--base": self.base, "--flavor": self.flavor.name}
        return tuple(word for flag, value in given.items() if value for word in (flag, value))


def product(bases: Sequence[str], flavors: Sequence[str]) -> tuple[Configuration, ...]:
    """Each flavor on each base, once."""
    systems, kinds = list(map(parse_base, bases)) or [""], list(map(Flavor.parse, flavors)) or [Flavor()]
    return tuple(dict.fromkeys(Configuration(base, flavor) for base in systems for flavor in kinds))
