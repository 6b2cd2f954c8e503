"""Puts the steps that ninja has logged into the run's trace."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from harness.store.files import inside
from harness.store.tracer import note

_MOST_BYTES = 16 << 20


class NinjaLog:
    """Made before a script runs, so that it can tell that script's lines from earlier ones."""

    def __init__(self, work: Path) -> None:
        self._work = work
        self._before = self._read()

    def note_steps(self, known: Collection[str]) -> None:
        """Those of ninja's last start, but for the `known` files, as if the last of them had just ended."""
        text, steps, last = self._read(), dict[tuple[int, int, bytes], str](), 0
        for line in text.removeprefix(self._before).splitlines() if text.startswith(self._before) else ():
            with suppress(ValueError):
                start, end, _, made, command = line.split(b"\t")
                if not 0 <= int(start) <= int(end) < 1 << 40:
                    continue
                if int(end) < last:
                    steps.clear()
                steps.setdefault((int(start), last := int(end), command), made.decode(errors="replace"))
        for (began, ended, _), name in steps.items():
            if name not in known:
                note("step", name, (ended - began) / 1000, ago=(last - ended) / 1000)

    def _read(self) -> bytes:
        with suppress(OSError):
            if (path := inside(self._work, "build/.ninja_log")) and path.is_file():
                with path.open("rb") as file:
                    return file.read(_MOST_BYTES)
        return b""
