"""The commits between two states of a source, and the search among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.credentials import without_credentials
from harness.recipe.git import Repository
from harness.runs.bisect.search import Verdict, spread
from harness.sources.checkout.listing import printable
from harness.store.bisect_record import Cause

_MOST_UNTESTABLE = 8  # in a row
_MOST_FILES = 20
_GOLDEN = 0.618  # its multiples scatter evenly, and so lead out of a stretch of commits that do not build


@dataclass(frozen=True)
class History:
    repository: Repository
    good: str
    bad: str

    def _list(self, order: str, bad: str, goods: Sequence[str]) -> list[str]:
        listed = self.repository.ask("rev-list", order, "--end-of-options", bad, *(f"^{good}" for good in goods), "--")
        return [line.split()[0] for line in listed.decode(errors="replace").splitlines()]

    @property
    def length(self) -> int:
        return len(self._list("--topo-order", self.bad, [self.good]))

    def first_bad(
        self,
        judge: Callable[[Sequence[str]], list[Verdict]],
        width: int,
        narrowed: Callable[[Sequence[str]], None],
    ) -> list[str]:
        """One commit; or, oldest first, those among which untestable ones hide it."""
        bad, goods, skipped, misses = self.bad, [self.good], set[str](), 0
        while True:
            suspects = self._list("--topo-order", bad, goods)[::-1]
            untried = [commit for commit in suspects[:-1] if commit not in skipped]
            if not untried or misses >= _MOST_UNTESTABLE:
                return suspects
            narrowed(suspects)
            if width > 1:
                picks = [untried[place - 1] for place in sorted(spread(len(untried) + 1, width))]
            elif misses:
                picks = [untried[int(len(untried) * (misses * _GOLDEN % 1))]]
            else:
                picks = [next(each for each in self._list("--bisect-all", bad, goods) if each not in {bad, *skipped})]
            misses += 1
            for commit, verdict in zip(picks, judge(picks), strict=True):
                if verdict == "untestable":
                    skipped.add(commit)
                    continue
                misses = 0
                if verdict == "bad":
                    bad = commit
                    break
                goods.append(commit)

    def parent(self, commit: str) -> str | None:
        return self.repository.value("rev-parse", "--verify", "--quiet", "--end-of-options", f"{commit}^")

    def cause(self, name: str, commit: str) -> Cause:
        parent = self.parent(commit)
        subject = self.repository.value("rev-list", "-1", "--format=%s", "--end-of-options", commit, "--") or ""
        files = self.repository.names("diff-tree", "-r", "-z", "--name-only", parent, commit) if parent else []
        return Cause(
            kind="source",
            name=name,
            old=parent or "",
            new=commit,
            detail=without_credentials(subject.partition("\n")[2]),
            files=tuple(map(printable, files[:_MOST_FILES])),
        )
