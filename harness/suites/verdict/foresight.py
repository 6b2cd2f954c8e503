"""A test is told of as soon as it ends, long before its verdict. Its suite may put the status right on the way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Tell = Callable[[str, str, str], None]  # a suite with its driver, a test, and its status
Foresee = Callable[[str, str], str | None]  # from a test's name and own status; None if it is not to be told


class Foresight:
    def __init__(self) -> None:
        self._of_suites: dict[str, Foresee | None] = {}

    def before(self, tell: Tell) -> Tell:
        def ended(suite: str, name: str, status: str) -> None:
            foresee = self._of_suites.get(suite)
            if told := foresee(name, status) if foresee else status:
                tell(suite, name, told)

        return ended

    @contextmanager
    def using(self, suite: str, foresee: Foresee | None) -> Iterator[None]:
        outer, self._of_suites[suite] = self._of_suites.get(suite), foresee
        try:
            yield
        finally:
            self._of_suites[suite] = outer
