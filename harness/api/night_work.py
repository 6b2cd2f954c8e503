"""What a night is asked to do, and those of its steps that need a jail."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from harness.api.arguments import checked
from harness.api.building import carry_out
from harness.api.comparing import Comparison
from harness.api.options import Options, Seconds, settings_of
from harness.api.requests import request_of
from harness.credentials import without_credentials
from harness.errors import HarnessError, InputError, as_harness_error
from harness.jail.jail import Jail
from harness.phases.plan import Settings
from harness.phases.progress import Observer
from harness.recipe.tree import load_port, origins
from harness.runs.build.failure import failure_of
from harness.runs.environment import Environment
from harness.runs.matrix import configurations, update_bases
from harness.runs.nights.again import command_for
from harness.runs.nights.broken import set_aside
from harness.runs.nights.history import History
from harness.runs.nights.prune import read_keep
from harness.runs.request import Request, load_request
from harness.runs.run import Run
from harness.runs.wording import visible
from harness.store.bisect_record import Bisection
from harness.store.publish_record import Publication
from harness.store.records import PortRecord, RunRecord

BISECT_SECONDS = 1800


class NightOptions(Options, total=False):
    """Each does what the flag of its name does; `check_packages=False` is --unchecked."""

    previous: str | Path | None
    keep: int | str
    update: bool
    bisect: bool
    bisect_time_limit: Seconds
    publish: str | Path | None
    check_packages: bool
    notify: Sequence[str]
    report_url: str | None
    ignore: Sequence[str]
    fail_on: Sequence[str]


_OWN = NightOptions.__annotations__.keys() - Options.__annotations__.keys()


class Work:
    def __init__(
        self,
        tree: Path,
        given: NightOptions,
        open_jail: Callable[[], Jail],
        environment: Environment,
        observer: Observer,
        notify: Callable[[str], None],
    ) -> None:
        self.tree, self._given, self._open_jail = tree, given, open_jail
        self._environment, self._observer, self.say = environment, observer, notify
        self._options = cast(Options, {name: value for name, value in given.items() if name not in _OWN})
        self.previous = str(source) if (source := given.get("previous")) else None
        self.addresses: list[str] = checked("notify", given.get("notify", ()), list[str])
        self.repository = visible(without_credentials(str(given.get("publish") or "")))
        self.report_url = given.get("report_url") or os.environ.get("HARNESS_REPORT_URL", "")

    @property
    def keep(self) -> int | timedelta:
        return read_keep(self._given.get("keep", 30))

    @property
    def _seconds(self) -> float:
        return cast(float, checked("bisect_time_limit", self._given.get("bisect_time_limit", BISECT_SECONDS), Seconds))

    def check(self) -> None:
        """Raise what is wrong with the flags of the later steps, which should not wait for the morning."""
        _ = self.keep, self._seconds, self.comparison()
        names = [each.name for each in configurations(settings_of(self._options, retest=True))]
        if self.repository and len(names) > 1 and "" not in names:
            hint = (
                "add the default base and flavor, which get published; or give each a night and a repository of its own"
            )
            raise InputError(f"a repository holds one configuration, and the night has {', '.join(names)}", hint)

    @property
    def has_more(self) -> bool:
        """Whether long steps follow the build."""
        return bool(self._given.get("publish") or self._given.get("bisect"))

    def comparison(self) -> Comparison:
        return Comparison.of(self.tree, self._given.get("ignore", ()), self._given.get("fail_on", ()))

    def command(self, record: RunRecord, port: PortRecord) -> str:
        return command_for(record, port, self._options.get("options", {}), self._options.get("profile"))

    def build(self, opened: Run) -> Run:
        given = self._options
        if given.get("locked"):
            hint = "use `harness test --all --locked`"
            raise InputError("nightly ignores locks, since its job is to try today's packages", hint)
        if given.get("checkout"):
            raise InputError("nightly builds the releases, and takes no --checkout", "use `harness test ORIGIN`")
        if given.get("affected"):
            raise InputError("nightly runs all tests, and takes no --affected", "use `harness test --all --affected`")
        settings = settings_of(given, retest=True)
        with closing(self._open_jail()) as jail:
            if self._given.get("update", True) and not self._environment.offline:
                update_bases(jail, settings)
            broken = set_aside(self.tree, settings, given.get("options", {}), jail, opened.folder)
            request = replace(self._request(settings, broken), logs=opened.folder.parent, set_aside=broken)
            return carry_out(request, jail, self._environment, self._observer, given.get("scheduler"), opened)

    def _request(self, settings: Settings, broken: Sequence[PortRecord]) -> Request:
        left_out = {port.origin for port in broken}
        sound = [origin for origin in origins(self.tree) if visible(origin) not in left_out]
        if not broken:
            return request_of(self.tree, sound, self._options, "nightly", None)
        # A flag may be meant for a port that is set aside, so it need not fit any of the others.
        ports = [load_port(self.tree, origin) for origin in sound]
        options = {n: on for n, on in self._options.get("options", {}).items() if any(n in p.options for p in ports)}
        return replace(load_request(self.tree, sound, settings, options), command="nightly")

    def publish(self, tonight: Run) -> Publication | None:
        """What stops it is told with the night's other news."""
        if not (repository := self._given.get("publish")):
            return None
        from harness.api.publishing import usual_configuration
        from harness.maintain.publishing.publish import publish

        try:
            with closing(self._open_jail()) as jail:
                check = self._given.get("check_packages", True)
                return publish(tonight, usual_configuration(tonight), repository, jail, dry=False, checked=check)
        except (HarnessError, OSError) as error:
            failure = failure_of("publish", as_harness_error(error))
            return Publication(repository=self.repository, failure=failure)

    def search(self, tonight: Run, before: Run | None, past: History) -> Bisection | None:
        if not self._given.get("bisect"):
            return None
        from harness.api.bisecting import Searcher

        with closing(self._open_jail()) as jail:
            searcher = Searcher(jail, self._environment, self.tree, self._observer, self.say)
            return searcher.night(tonight, before, past, self._options, self._seconds)
