"""`Workspace`: a tree of ports, and all that can be done with it.

Each method imports its workflow itself, so that reading a log needs no container code, and building no report code.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar, Unpack

from msgspec.structs import replace

from harness.errors import InputError, as_harness_error
from harness.phases.progress import Observer, Unobserved
from harness.recipe.tree import (
    find_tree,
    is_project,
    logs_near,
    logs_of,
    optional_tree,
    project_origin,
)
from harness.runs.catalog import find_run, is_running, run_before
from harness.runs.environment import Environment, with_variables
from harness.runs.run import Run
from harness.store.records import RunRecord

if TYPE_CHECKING:
    from harness.api.bisecting import BisectOptions
    from harness.api.flakes import Flakes
    from harness.api.listing import ListOptions
    from harness.api.mutating import Mutated, MutateOptions
    from harness.api.night_work import NightOptions
    from harness.api.nightly import Night
    from harness.api.options import Options
    from harness.api.running import RunOptions
    from harness.api.shrinking import ShrinkOptions
    from harness.jail.jail import Jail
    from harness.logs.findings import Diff
    from harness.logs.model import Explanation
    from harness.maintain.reproducing.reproduce import Reproduction
    from harness.runs.forecast import Forecast
    from harness.runs.history.query import Histories
    from harness.runs.lookup.listing import KeptRun
    from harness.runs.request import Request
    from harness.runs.shrink.result import Shrunk
    from harness.store.bisect_record import Bisection
    from harness.store.publish_record import CheckedPackage, Publication

Origins = str | Path | Sequence[str | Path] | None  # None stands for every port of the tree
RunName = RunRecord | str | Path  # a record of this workspace, any run's folder, or a name such as "latest~2"
P = ParamSpec("P")
T = TypeVar("T")


def _typed_errors(method: Callable[P, T]) -> Callable[P, T]:
    @functools.wraps(method)
    def wrapped(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return method(*args, **kwargs)
        except OSError as error:
            raise as_harness_error(error) from error

    return wrapped


class Workspace:
    """`tree` holds recipes/ or harness.yaml, and is by default found from the current folder upward.

    The other settings are the command line's flags of the same names, with the same defaults. `observer` hears of each
    port's progress, and `notify` gets the harness's other remarks; by default nothing is printed.
    """

    def __init__(
        self,
        tree: str | Path | None = None,
        *,
        logs: str | Path | None = None,
        cache_folder: str | Path | None = None,
        engine: str | None = None,
        base_image: str | None = None,
        offline: bool = False,
        shared_cache: str | Path | None = None,
        shared_cache_read_only: bool = False,
        observer: Observer | None = None,
        notify: Callable[[str], None] = lambda remark: None,
    ) -> None:
        self._given_tree, self._given_logs = (Path(path).absolute() if path else None for path in (tree, logs))
        with suppress(OSError):  # reading a log needs no current folder
            self._given_tree = self._given_tree or optional_tree(None)
        self._observer, self._notify = observer or Unobserved(), notify
        self._environment = with_variables(
            Environment(
                engine=engine or "",
                base_image=base_image,
                offline=offline,
                shared_cache=str(shared_cache) if shared_cache else None,
                shared_cache_read_only=shared_cache_read_only,
                cache=Path(cache_folder).absolute() if cache_folder else None,
            )
        )

    @functools.cached_property
    def tree(self) -> Path:
        return find_tree(self._given_tree)

    @property
    def logs(self) -> Path:
        """Where its runs are kept."""
        return self._given_logs or logs_near(optional_tree(self._given_tree))

    def folder(self, run: RunName = "latest") -> Path:
        """A run's folder, at which the paths in its record start."""
        return find_run(
            self.logs / run.id if isinstance(run, RunRecord) else run, self.logs, optional_tree(self._given_tree)
        )

    @_typed_errors
    def record(self, run: RunName = "latest") -> RunRecord:
        return self._read(run).record

    @_typed_errors
    def runs(self, ports: Origins = None, **given: "Unpack[ListOptions]") -> "list[KeptRun]":
        """The kept runs, newest first."""
        from harness.api.listing import runs_of

        return runs_of(self.logs, ports, given, self._notify)

    @_typed_errors
    def build(
        self, ports: Origins = None, *, changed_since: str | None = None, **given: "Unpack[Options]"
    ) -> RunRecord:
        """Take ports through all phases. A port that fails is in the record, and raises nothing."""
        return self._run(self.request(ports, given, changed_since=changed_since), given)

    @_typed_errors
    def test(self, ports: Origins = None, **given: "Unpack[Options]") -> RunRecord:
        """As `build`, but no earlier result of a test stands."""
        return self._run(self.request(ports, given, command="test"), given)

    @_typed_errors
    def run(self, command: Sequence[str | Path], **given: "Unpack[RunOptions]") -> RunRecord:
        """Run a program of this host on each driver, with no recipe and no sandbox."""
        from harness.api.running import run_command

        return run_command(command, given, self._given_tree, self._given_logs, self._environment, self._notify)

    @_typed_errors
    def check_plist(self, ports: Origins = None, **given: "Unpack[Options]") -> RunRecord:
        return self._run(self.request(ports, {**given, "until": "check-plist"}, command="check-plist"), given)

    @_typed_errors
    def plan(
        self, ports: Origins = None, *, changed_since: str | None = None, **given: "Unpack[Options]"
    ) -> "list[Forecast]":
        """What `build` would do, and why."""
        from harness.runs.forecast import forecast

        request = self.request(ports, given, changed_since=changed_since)
        for note in request.notes:
            self._notify(note)
        with closing(self.open_jail(may_install=False, writes=False)) as jail:
            return list(forecast(request, jail))

    @_typed_errors
    def nightly(self, **given: "Unpack[NightOptions]") -> "Night":
        """Update the jail, build and test every port, compare with the last complete night, report, and prune."""
        from harness.api.night_work import Work
        from harness.api.nightly import run_night

        work = Work(self.tree, given, self.open_jail, self._environment, self._observer, self._notify)
        return run_night(self._given_logs or logs_of(self.tree), work)

    @_typed_errors
    def publish(
        self, run: RunName, repository: str | Path, *, dry_run: bool = False, check: bool = True
    ) -> "Publication":
        """Put a run's green packages into a signed apt repository, which is a folder or s3://BUCKET/PREFIX."""
        from harness.api.publishing import chosen_run
        from harness.maintain.publishing.publish import publish

        chosen = chosen_run(self._word(run), self.logs, optional_tree(self._given_tree))
        with closing(self.open_jail()) as jail:
            return publish(*chosen, repository, jail, dry=dry_run, checked=check)

    @_typed_errors
    def roll_back(self, repository: str | Path, *, dry_run: bool = False) -> "Publication":
        """Bring back a repository's state before its last change."""
        from harness.maintain.publishing.withdraw import roll_back

        with closing(self.open_jail()) as jail:
            return roll_back(repository, jail, dry=dry_run)

    @_typed_errors
    def unpublish(self, ports: Origins, repository: str | Path, *, dry_run: bool = False) -> "Publication":
        """Take ports out of a repository."""
        from harness.api.publishing import origins_of
        from harness.maintain.publishing.withdraw import remove

        with closing(self.open_jail()) as jail:
            return remove(origins_of(ports), repository, jail, dry=dry_run)

    @_typed_errors
    def check_packages(self, run: RunName = "latest", ports: Origins = None) -> "list[CheckedPackage]":
        """Install each of a run's packages into a bare root, and see whether it works there."""
        from harness.api.publishing import origins_of
        from harness.maintain.publishing.installed.check import check_run

        with closing(self.open_jail()) as jail:
            return check_run(self._read(run), origins_of(ports), jail)

    @_typed_errors
    def merge(self, shards: Sequence[RunName]) -> RunRecord:
        """Join the runs of all shards into one. A folder may hold several."""
        from harness.api.building import write_exports
        from harness.runs.merge.runs import merge_runs

        if isinstance(shards, str | Path):
            raise InputError("a wrong argument, shards: it takes a list", "put the folder into one")
        tree = optional_tree(self._given_tree)
        write_exports(merged := merge_runs(map(self._word, shards), logs_near(tree), self.logs, tree), tree)
        return merged.record

    @_typed_errors
    def compare(self, old: RunName, new: RunName, *, ignore: Sequence[str] = (), fail_on: Sequence[str] = ()) -> "Diff":
        """Reduce two runs, two logs or two folders of logs to what changed."""
        from harness.api.comparing import Comparison

        comparison = Comparison.of(optional_tree(self._given_tree), ignore, fail_on)
        return comparison.anything(self._word(old), self._word(new), self.logs)

    @_typed_errors
    def bisect(self, good: RunName, bad: RunName, **given: "Unpack[BisectOptions]") -> "Bisection":
        """Find the smallest set of changed inputs that turns one run into the other's failure."""
        from harness.api.bisecting import Searcher

        runs, tree = (self._read(good), self._read(bad)), optional_tree(self._given_tree)
        with closing(self.open_jail()) as jail:
            return Searcher(jail, self._environment, tree, self._observer, self._notify).runs(*runs, given)

    @_typed_errors
    def history(
        self,
        ports: Origins = None,
        *,
        keywords: Sequence[str] = (),
        drivers: Sequence[str] = (),
        everything: bool = False,
    ) -> "Histories":
        """The tests that fail, flake or have become slower; with `keywords` or `everything`, the steady ones too."""
        from harness.api.history import history_of

        return history_of(self.logs, ports, keywords, drivers, everything=everything)

    @_typed_errors
    def flakes(
        self, ports: Origins, *, within: float = 5, runs: int = 1000, seconds: float = 600, **given: "Unpack[Options]"
    ) -> "Flakes":
        """Repeat the tests that `keywords` choose, until the rate of failure of each is known."""
        from harness.api.flakes import flakes_of, repeat_of, repeating

        repeat = repeat_of(given, within, runs, seconds)
        record = self._run(repeating(self.request(ports, given, command="flakes"), repeat), given)
        return flakes_of(Run(self.folder(record), record))

    @_typed_errors
    def mutate(self, port: Origins = None, **given: "Unpack[MutateOptions]") -> "Mutated":
        """Plant small faults in one port's shaders, and see which of them its tests catch."""
        return self._mutate(port, given, "mutate", writes=False)

    @_typed_errors
    def trim(self, port: Origins = None, *, dry_run: bool = False, **given: "Unpack[MutateOptions]") -> "Mutated":
        """Write the list of one port's tests that add nothing to the others."""
        return self._mutate(port, given, "trim", writes=not dry_run)

    @_typed_errors
    def explain(self, log: str | Path, *, passing: str | Path | None = None) -> "Explanation":
        """What a build log holds and, if it failed, why. Lines that the log `passing` has too are not blamed."""
        from harness.logs.explain import explain

        return explain(log, passing)

    def previous(self, run: RunName = "latest") -> RunRecord | None:
        """The run with which `summary` and `report` compare this one."""
        before = run_before(self._read(run))
        return before.record if before else None

    @_typed_errors
    def summary(self, run: RunName = "latest") -> str:
        """A run in Markdown, for a pull request."""
        from harness.api.comparing import Comparison
        from harness.report.markdown.summary import summary_markdown

        shown, compare = self._read(run), Comparison.of(optional_tree(self._given_tree), (), ()).runs
        if shown.record.command == "nightly" and (written := shown.file("summary.md")):
            return written.read_text(encoding="utf-8", errors="replace")
        before = run_before(shown)
        return summary_markdown(shown, before, compare(before, shown) if before else None)

    @_typed_errors
    def report(
        self,
        run: RunName = "latest",
        *,
        output: str | Path | None = None,
        previous: RunName | None = None,
        ignore: Sequence[str] = (),
        fail_on: Sequence[str] = (),
    ) -> Path:
        """Write a run as a static site. Gives its first page."""
        from harness.api.comparing import Comparison
        from harness.report.html.shown import Shown
        from harness.report.html.site import write_site
        from harness.runs.nights.history import read_history, since_last_good

        compare, shown = Comparison.of(optional_tree(self._given_tree), ignore, fail_on).runs, self._read(run)
        before, past = self._read(previous) if previous else run_before(shown), read_history(shown)
        running, folder = is_running(shown), Path(output or shown.folder / "report")
        diff, since_good = (
            compare(before, shown) if before and not running else None,
            since_last_good(shown, past, compare),
        )
        return write_site(Shown(shown, before, diff, past, since_good, running=running), folder)

    @_typed_errors
    def reproduce(
        self,
        *targets: RunName,
        options: Mapping[str, bool] | None = None,
        locked: bool = False,
        jobs: int | None = None,
        bases: Sequence[str] = (),
        flavors: Sequence[str] = (),
        checkout: str | Path | None = None,
    ) -> "Reproduction":
        """Build ports, packages or runs again as another machine would, and compare the bytes."""
        from harness.api.options import settings_of
        from harness.maintain.reproducing.reproduce import Reproducer

        given: Options = {"options": options or {}, "bases": bases, "flavors": flavors}
        settings = settings_of({**given, "jobs": jobs} if jobs else given, retest=False)
        tree, words = optional_tree(self._given_tree), list(map(self._word, targets))
        words = words or ([project_origin(tree)] if tree and is_project(tree) else [])
        logs = self.logs if tree or self._given_logs else None
        shows_progress = not isinstance(self._observer, Unobserved)
        with closing(self.open_jail()) as jail:
            reproducer = Reproducer(
                tree, logs, jail, self._environment, settings, self._notify, shows_progress, checkout
            )
            return reproducer.reproduce(words, options or {}, locked=locked)

    @_typed_errors
    def shrink(self, run: RunName, test: str, output: str | Path, **given: "Unpack[ShrinkOptions]") -> "Shrunk":
        """Cut a failed test down to one dispatch, and write a port that still fails into `output`."""
        from harness.api.shrinking import shrink

        tree = optional_tree(self._given_tree)
        return shrink(self._read(run), test, output, given, self.open_jail, self._observer, self._notify, tree)

    # The maintainer's tools take a request and a jail.

    def request(
        self, ports: Origins, given: "Options", *, command: str = "build", changed_since: str | None = None
    ) -> "Request":
        from harness.api.requests import request_of

        return replace(request_of(self.tree, ports, given, command, changed_since), logs=self._given_logs)

    def open_jail(self, *, may_install: bool = True, writes: bool = True) -> "Jail":
        """Without `writes`, the shared cache is only read."""
        from harness.runs.jails import open_jail

        environment = self._environment if writes else replace(self._environment, shared_cache_read_only=True)
        return open_jail(environment, self._notify, may_install=may_install)

    def _run(self, request: "Request", given: "Options") -> RunRecord:
        from harness.api.building import Interrupted, carry_out

        with closing(self.open_jail(writes=request.settings.cache)) as jail:
            record = carry_out(request, jail, self._environment, self._observer, given.get("scheduler")).record
        if record.outcome == "interrupted":
            raise Interrupted(record)
        return record

    def _mutate(self, port: Origins, given: "MutateOptions", command: str, *, writes: bool) -> "Mutated":
        from harness.api.mutating import mutating, outcome_of, parted

        options, asked = parted(given, command)
        request = self.request(port, options, command=command)
        request = mutating(request, asked, request.logs_folder)
        return outcome_of(request, self._run(request, options), writes=writes)

    def _word(self, run: RunName) -> str:
        return str(self.folder(run) if isinstance(run, RunRecord) else run)

    def _read(self, run: RunName) -> Run:
        return Run.read(self.folder(run))
