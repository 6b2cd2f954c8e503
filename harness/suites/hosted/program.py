"""A command as one test, whose exit status is its result."""

import dataclasses
import shlex
import subprocess
import textwrap
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.guest.protocol.tests import CHANNEL, Batch, Result
from harness.guest.runner.channel import Channel
from harness.guest.runner.ending import Rules, conclude, unlisted_results
from harness.suites.hosted.bench import Bench
from harness.suites.hosted.marked import Listener
from harness.suites.hosted.nesting import WHOLE
from harness.suites.hosted.process import follow, stream_to
from harness.suites.hosted.secrets import Secrets
from harness.suites.hosted.stacks import with_backtrace

_KEPT_LINES, _LONGEST_LINE, _LONGEST_NAME = 5000, 1000, 200


def name_of(argv: Sequence[str]) -> str:
    """On one line. Its secrets go first, since one that is quoted or cut would not be recognised."""
    line = shlex.join(Secrets(argv).command())
    return textwrap.shorten(line, _LONGEST_NAME, placeholder=" ...", break_long_words=False, break_on_hyphens=False)


class Program:
    """`shown` are the descriptors on which the output and the errors of its first run appear."""

    suite = "run"
    runner = "command"

    def __init__(self, bench: Bench, argv: Sequence[str], shown: tuple[int, int] | None, name: str = "") -> None:
        self.bench, self.argv, self.name = bench, list(argv), name or name_of(argv)
        self.cpu: set[str] = set()  # the tests that say that they are meant to stay on the CPU
        self.output: deque[str] = deque(maxlen=_KEPT_LINES)  # the end of what the first run printed
        self._shown, self._is_first, self._secrets = shown, True, Secrets(argv)

    def batches(self, first: Sequence[Result]) -> list[Batch]:
        """Of the first run, for second runs to choose from."""
        return [Batch()]

    def first(self) -> list[Result]:
        try:
            return self.run([Batch()], env={})
        finally:
            self.done_first()

    def done_first(self) -> None:
        """Later runs are not shown, and get no input."""
        self._shown, self._is_first = None, False

    def run(self, batches: Sequence[Batch], *, env: Mapping[str, str]) -> list[Result]:
        folder, variables = self.bench.new_place()
        results = self._run([name for batch in batches for name in batch.names], folder, variables | dict(env))
        if not self._is_first:
            return results
        return [with_backtrace(result, self.bench.kit, folder, self.bench.asked.top) for result in results]

    def _run(self, names: list[str], folder: Path, env: dict[str, str]) -> list[Result]:
        """`names` are the tests to run; none stands for all."""
        listener, started = Listener(env, self.cpu), time.monotonic()
        code = self.as_result(self._follow(self.argv, env | {WHOLE: "1"}, listener), listener)
        rules = Rules(suite=self.name, timeout=self.bench.asked.timeout or 0, by_exit=True)
        report = listener.stacks.given_to(conclude(listener.tracker, code, [], rules), "")
        return [dataclasses.replace(each, seconds=time.monotonic() - started) for each in unlisted_results(report)]

    def as_result(self, code: int | None, listener: Listener) -> int | None:
        """For a program whose exit status does not say it all: give the listener its result, and return 0."""
        return code

    def _follow(self, argv: Sequence[str], env: dict[str, str], listener: Listener) -> int | None:
        (channel := Path(env[CHANNEL])).touch()

        def text(line: str) -> None:
            self.printed(line)
            listener.tracker.line(line)

        def on_hang(process: int) -> None:
            listener.catch_up(channel)
            listener.stacks.look(process)

        with ExitStack() as stack:
            readers = [Channel([], listener.hear, text), Channel([], listener.hear, text)]
            streams = [
                stream_to(to, each, stack) for to, each in zip(self._shown or (None, None), readers, strict=True)
            ]
            code = follow(argv, env, streams, stdin=self._stdin, timeout=self.bench.asked.timeout, on_hang=on_hang)
        for reader in readers:
            reader.close()
        listener.catch_up(channel)
        return code

    def printed(self, line: str) -> None:
        if self._is_first:
            self.output.append(self._secrets.text(line)[:_LONGEST_LINE] if len(line) > _LONGEST_LINE else line)

    @property
    def _stdin(self) -> int | None:
        return None if self._is_first else subprocess.DEVNULL
