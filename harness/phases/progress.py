"""Who hears of a run's progress."""

from typing import Protocol, runtime_checkable

from harness.store.records import PortRecord


class Observer(Protocol):
    """Hears of progress, from several threads."""

    def phase(self, origin: str, name: str) -> None: ...

    def progress(self, origin: str, text: str, share: float | None = None) -> None: ...

    def finished(self, record: PortRecord) -> None: ...


@runtime_checkable
class ResultObserver(Protocol):
    """An observer that also hears of each test as it ends. `status` is the test's own, before proof and baselines."""

    def test_ended(self, origin: str, suite: str, name: str, status: str) -> None: ...


def tell_test(observer: Observer, origin: str, suite: str, name: str, status: str) -> None:
    if isinstance(observer, ResultObserver):
        observer.test_ended(origin, suite, name, status)


class Unobserved:
    def phase(self, origin: str, name: str) -> None:
        pass

    def progress(self, origin: str, text: str, share: float | None = None) -> None:
        pass

    def finished(self, record: PortRecord) -> None:
        pass


def show_download(observer: Observer, origin: str, name: str, done: int, total: int | None) -> None:
    of = f" of {total / 1e6:.1f}" if total else ""
    observer.progress(origin, f"{name}: {done / 1e6:.1f}{of} MB", done / total if total else None)
