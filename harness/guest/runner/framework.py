"""What the runners share whose framework is linked into the program that a suite's `script` names."""

import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from xml.etree import ElementTree

from ..protocol.wire import Refusal
from .base import Runner

REPORT = "report.xml"  # in a process's scratch folder
_TAKES_ARGUMENTS = re.compile(r"\$\{?[@*]")
# Frameworks copy a test's output into their XML, and not all of them leave out what XML cannot hold.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Framework(Runner):
    title: str

    def command(self, flags: Iterable[str], args: Sequence[str] | None = None) -> list[str]:
        """The flags go where the script has "$@", or else after its last word."""
        script = self.plan.script.strip()
        script += "" if _TAKES_ARGUMENTS.search(script) else ' "$@"'
        return ["sh", "-ec", script, self.plan.suite, *(self.plan.args if args is None else args), *flags]

    def listing(self, flags: Callable[[Path], Iterable[str]]) -> ElementTree.Element:
        """The XML that the program writes to the file which the flags name."""
        with tempfile.TemporaryDirectory() as folder:
            self.capture(self.command(flags(Path(folder, REPORT))), self.without_own(self.plan.env))
            if (root := read_report(Path(folder))) is None:
                raise self.not_its_program()
            return root

    def not_its_program(self) -> Refusal:
        return Refusal(
            f"the program did not list its tests as one of {self.title} does. `script` must end with the program, "
            'or pass "$@" to it'
        )

    def variables(self, scratch: Path) -> dict[str, str]:
        return self.without_own(super().variables(scratch))

    def without_own(self, env: dict[str, str]) -> dict[str, str]:
        """The harness shards by itself, and a program that did so too would leave out the test that it is given."""
        return {name: value for name, value in env.items() if not re.fullmatch(r"G?TEST_.*SHARD.*", name)}


def read_report(scratch: Path) -> ElementTree.Element | None:
    """None if the program did not live to finish it."""
    try:
        return ElementTree.fromstring(_NOT_XML.sub("", (scratch / REPORT).read_text("utf-8", "replace")).lstrip())
    except (OSError, ElementTree.ParseError):
        return None


def described(note: ElementTree.Element) -> str:
    """An element of Catch2's or doctest's report, as FILE:LINE: TEXT."""
    text = " ".join("".join(note.itertext()).split())
    if (written := note.findtext("Original")) is not None:
        kind, value = note.get("type", ""), " ".join(note.findtext("Expanded", "").split())
        more = (" ".join("".join(part.itertext()).split()) for part in note if part.tag in ("Exception", "Info"))
        text = ", ".join([f"{kind}({written.strip()}) failed" + (f" with {value}" if value else ""), *more])
    return f"{note.get('filename')}:{note.get('line')}: {text}" if note.get("filename") else text
