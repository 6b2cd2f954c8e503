"""All that one run used for a port: its files, those of the ports that it needs, their packages, and flags."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError
from harness.jail.drivers import DRIVERS
from harness.jail.headers import compiler_of
from harness.jail.jail import Jail
from harness.jail.locks import Pins, is_foreign_request, read_lock, request_of
from harness.phases.plan import Settings, with_limits
from harness.recipe.port import Port
from harness.runs.bisect.roots import driver_words
from harness.runs.bisect.symptoms import End
from harness.runs.matrix import check_trusted
from harness.runs.request import load_request
from harness.runs.restore.again import check_repeatable, selection_of
from harness.runs.restore.checkout import restore_checkouts
from harness.runs.restore.run import copy_run_tree
from harness.spirv.compiler import PACKAGES
from harness.store.inputs import read_inputs


@dataclass(frozen=True)
class Side:
    end: End
    ports: dict[str, Port]  # by origin, in a copy of the run's tree
    locks: dict[str, Pins]  # a port whose packages could not be chosen has none
    built_with: dict[str, set[str]]  # the hashes of each port's packages, and the names of its files
    settings: Settings

    def searched(self, origin: str, jail: Jail, drivers: Collection[str | None] | None) -> Pins:
        """The roots that can bear on the symptom. `drivers` is None if the port's tests do not."""
        unpacked = {f"only:{DRIVERS[name].unpack}" for name in drivers or () if name}
        installs = any(DRIVERS[name].install for name in drivers or () if name)
        layers = request_of(compiler_of(jail))  # it only compiles the harness's own

        def bears(request: str) -> bool:
            if not self.built_with[origin]:  # a night's copy of its last good run has the record of one port alone
                return not (request.startswith("only:") or driver_words(request) or request == layers)
            if all(package.sha256 in self.built_with[origin] for package in self.locks[origin][request]):
                return not request.startswith("only:")
            if request == request_of(PACKAGES) or request.startswith("tool:") or is_foreign_request(request):
                return True
            if drivers is None or request == layers:
                return False
            return request in unpacked if request.startswith("only:") else installs or not driver_words(request)

        return {request: root for request, root in self.locks.get(origin, {}).items() if bears(request)}


def load_side(end: End, folder: Path, jail: Jail, settings: Settings, tree: Path | None, near: Sequence[Path]) -> Side:
    """`tree` is the user's own, and `near` are the folders around which a checkout's commit is looked for."""
    run, configuration = end.run, end.port.configuration
    check_trusted(configuration, jail)
    check_repeatable(end.driver)
    records = {port.origin: port for port in run.record.ports if port.configuration == configuration}
    copy, recorded = copy_run_tree(run, folder), {origin: port.options for origin, port in records.items()}
    request = load_request(copy, [end.port.origin], Settings(), snapshot_of=tree or copy, recorded=recorded)
    ports = restore_checkouts(request, near, as_written=True, exact=False).ports
    files = {origin: replace(port, configuration=configuration).lock_file for origin, port in ports.items()}
    locks = {origin: read_lock(file) for origin, file in files.items() if file.is_file()}
    for lock in (lock for lock in locks.values() if lock.architecture != jail.architecture):
        message = f"{run.folder}: ran on {lock.architecture}, and this host is {jail.architecture}"
        raise InputError(message, "bisect on a machine of that architecture")
    inputs = {origin: read_inputs(records[origin].inputs if origin in records else {}) for origin in ports}
    built_with = {origin: {i.name if i.kind == "file" else i.digest for i in items} for origin, items in inputs.items()}
    settings = replace(with_limits(settings, run.record.limits), selection=selection_of(run))
    return Side(end, ports, {origin: lock.pins() for origin, lock in locks.items()}, built_with, settings)
