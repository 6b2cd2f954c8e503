"""Starts the containers of one suite on one driver, and gathers what they report."""

import dataclasses
import itertools
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import structs

from harness.engines.protocol import Exit, Job, Mount
from harness.guest.runner.dialects import PROTOCOL
from harness.guest.runner.messages import Event, Plan, Result, SuiteError
from harness.guest.runner.tracker import Excerpt, Tracker, ending
from harness.jail.guest import GUEST_MOUNT, guest_argv, read_lines
from harness.recipe.places import BASE_ENV
from harness.recipe.schema import Suite
from harness.suites.runners.table import DEFAULT_TIMEOUT, RUNNERS, is_plain
from harness.suites.running.environment import expand
from harness.suites.session import Session

SETUP_SECONDS = 3600.0
_PLAN, _ARTIFACTS = "/mnt/plan", "/mnt/artifacts"
_EVENT = msgspec.json.Decoder(Event)


def run_setup(session: Session, suite: Suite, job: Job) -> None:
    limit, output = max(SETUP_SECONDS, suite.timeout or 0), Excerpt()
    # The working folder may be one that the script itself makes.
    argv = ("sh", "-ec", '[ ! -d "$1" ] || cd "$1"; exec sh -ec "$0"', suite.setup or "", job.cwd)
    job = structs.replace(job, argv=argv, cwd=job.env["WRKSRC"], limits=structs.replace(session.limits, seconds=limit))
    reader = read_lines(output.add)
    ended = session.jail.engine.run(job, reader)
    reader.close()
    if not ended.ok:
        raise SuiteError(f"its setup failed: {ending(_code(ended), limit)[1]}\n{output}")
    for line in str(output).splitlines():
        session.log(f"    {line}")


def _code(ended: Exit) -> int | None:
    return None if ended.limit == "seconds" else ended.code


class Executor:
    def __init__(self, session: Session, suite: Suite, job: Job, scratch: Path, label: str) -> None:
        self._session, self._suite, self._job, self._scratch, self._label = session, suite, job, scratch, label
        self._timeout = suite.timeout or DEFAULT_TIMEOUT
        self._attempts = itertools.count()

    def cases(self) -> list[str]:
        self._session.progress(f"{self._label}: listing")
        events, _ = self._guest("list", None, alone=False)
        return list(dict.fromkeys(name for event in events for name in event.names or ()))

    def run(self, names: list[str] | None, *, alone: bool = False) -> list[Result]:
        """Run these cases, or whatever the script runs. A result's `artifacts` is a path below the scratch folder."""
        self._session.progress(self._label)
        if is_plain(self._suite):
            results, folder = self._plain()
        else:
            events, folder = self._guest("run", names, alone=alone)
            results = [event.result for event in events if event.result]
        return [dataclasses.replace(result, artifacts=f"{folder.name}/{result.artifacts}") for result in results]

    def _new_folder(self, kind: str) -> Path:
        folder = self._scratch / f"{kind}{next(self._attempts)}"
        folder.mkdir()
        return folder

    def _plain(self) -> tuple[list[Result], Path]:
        artifacts, tracker = self._new_folder("artifacts"), Tracker(PROTOCOL, self._timeout)
        job = structs.replace(
            self._job,
            argv=("sh", "-ec", self._suite.script or "", self._suite.name),
            env={**self._job.env, "HARNESS_ARTIFACTS": _ARTIFACTS},
            mounts=(*self._job.mounts, Mount(artifacts, _ARTIFACTS, writable=True)),
            limits=structs.replace(self._session.limits, seconds=self._timeout),
        )
        reader = read_lines(tracker.line)
        ended = self._session.jail.engine.run(job, reader)
        reader.close()
        return tracker.finish_unlisted(_code(ended), self._suite.name, by_exit=True), artifacts

    def _guest(
        self, action: Literal["list", "run"], names: list[str] | None, *, alone: bool
    ) -> tuple[list[Event], Path]:
        artifacts, folder = self._new_folder("artifacts"), self._new_folder("plan")
        (folder / "plan.json").write_bytes(msgspec.json.encode(self._plan(action, names, alone=alone)))
        # The guest keeps the time limits. This one is for a test that stops the guest itself.
        silence = self._timeout * (self._suite.batch or 1) + SETUP_SECONDS
        job = structs.replace(
            self._job,
            argv=guest_argv("runner", f"{_PLAN}/plan.json"),
            cwd="/",
            env={**BASE_ENV, "PATH": "/usr/bin:/bin"},
            mounts=(*self._job.mounts, GUEST_MOUNT, Mount(folder, _PLAN), Mount(artifacts, _ARTIFACTS, writable=True)),
            limits=structs.replace(self._session.limits, silence=silence),
        )
        events: list[Event] = []
        noise, done = Excerpt(), set[str]()

        def hear(line: str) -> None:
            try:
                events.append(event := _EVENT.decode(line))
            except msgspec.DecodeError:
                noise.add(line)
                return
            if event.done is not None:
                done.add(event.done)  # a case may run twice
                self._session.progress(f"{self._label}: {len(done)}" + (f"/{len(names)}" if names else ""))
            if event.note:
                self._session.log(f"=>> {self._label}: {event.note}")

        ended = self._session.jail.engine.run(job, read_lines(hear))
        if error := next((event.error for event in events if event.error), None):
            raise SuiteError(error)
        if not ended.ok:
            raise SuiteError(f"the runner stopped: {ending(ended.code, silence)[1]}\n{noise}")
        return events, artifacts

    def _plan(self, action: Literal["list", "run"], names: list[str] | None, *, alone: bool) -> Plan:
        suite, env = self._suite, self._job.env
        return Plan(
            action=action,
            suite=suite.name,
            runner=RUNNERS[suite.runner].guest,
            cwd=self._job.cwd,
            env=env,
            timeout=self._timeout,
            artifacts=_ARTIFACTS,
            jobs=self._session.jobs,
            names=names,
            alone=alone,
            script=suite.script or "",
            list_script=suite.list or "",
            batch=suite.batch,
            start=suite.parse.start if suite.parse else None,
            result=suite.parse.result if suite.parse else None,
            statuses=dict(suite.parse.statuses) if suite.parse else {},
            junit=suite.junit,
            args=[expand(word, env) for word in suite.args],
            imports=list(suite.imports),
        )
