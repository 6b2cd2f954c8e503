"""Asks a run to plant faults in place of giving a verdict, and reads what it found."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, cast

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from harness.api.arguments import checked
from harness.api.options import Options, Seconds
from harness.errors import InputError
from harness.runs.request import Request
from harness.store.files import write_atomic
from harness.store.mutation_record import FILE, Mutation
from harness.store.records import Record, RunRecord
from harness.suites.baselines.files import baseline_path
from harness.suites.checks.table import can_be_checked
from harness.suites.redundant import FILE as LIST
from harness.suites.redundant import text_of
from harness.suites.session import Mutating

LOGS = "mutate"  # below the folder of runs. These give no verdict on the port, so none is ever its latest run
_UNFIT = ("scheduler", "shard", "update_baseline", "line_coverage", "costs", "until", "affected", "validate")


class MutateOptions(Options, total=False):
    faults: Annotated[int, Meta(ge=0)]
    seconds: Seconds
    seed: int
    shaders: Sequence[str]
    afresh: bool
    share: Annotated[float, Meta(ge=1, le=100)]


class Mutated(Record, frozen=True, kw_only=True):
    mutation: Mutation | None  # None if the port could not be built or tested; `run` says why
    run: RunRecord
    folder: str  # the run's
    written: str | None = None  # the list of redundant tests


def parted(given: MutateOptions, command: str) -> tuple[Options, Mutating]:
    own = MutateOptions.__annotations__.keys() - Options.__annotations__.keys()
    for name in (*_UNFIT, *(("keywords", "full", "shaders") if command == "trim" else ("share",))):
        if given.get(name):
            raise InputError(f'"{name}" does not work with {command}', "leave it out")
    values = {
        name: checked(name, value, MutateOptions.__annotations__[name]) for name, value in given.items() if name in own
    }
    rest = {name: value for name, value in given.items() if name not in own}
    return cast(Options, rest), msgspec.convert({**values, "trim": command == "trim"}, Mutating)


def mutating(request: Request, asked: Mutating, logs: Path) -> Request:
    settings = request.settings
    if len(request.wanted) != 1 or len(settings.bases) > 1 or len(settings.flavors) > 1:
        raise InputError(
            f"{request.command} takes one port, in one configuration", "name one, and run it again for the next"
        )
    (origin,) = request.wanted
    if not any(map(can_be_checked, request.ports[origin].recipe.tests)):
        raise InputError(f"no suite of {origin} runs shaders", "add a `kernels` suite, or one with `vulkan: required`")
    note = "Faults were planted in the shaders, so this run has no test results."
    settings = replace(settings, selection=replace(settings.selection, mutate=asked))
    return replace(request, settings=settings, logs=logs / LOGS, notes=(*request.notes, note))


def outcome_of(request: Request, record: RunRecord, *, writes: bool) -> Mutated:
    folder = request.logs_folder / record.id
    found = msgspec.json.decode((folder / FILE).read_bytes(), type=Mutation) if (folder / FILE).exists() else None
    mutated = Mutated(mutation=found, run=record, folder=str(folder))
    if not (writes and found and found.trimmed):
        return mutated
    path = baseline_path(request.ports[found.origin].folder, LIST)
    write_atomic(path.resolve(), text_of(found.trimmed.redundant, found.trimmed.share).encode())
    return replace(mutated, written=str(path))
