"""Chooses packages of conda-forge for a root, with rattler's solver and the user's conda settings."""

import asyncio
import shutil
from collections.abc import Sequence
from pathlib import Path

import rattler
import zstandard
from rattler.exceptions import InvalidMatchSpecError, SolverError

from harness.errors import HarnessError, HostError, InputError, PortError
from harness.jail.foreign.renewal import last_renewal
from harness.jail.foreign.target import Target
from harness.jail.jail import Jail
from harness.jail.providers.conda_forge import CHANNEL, NETWORK_HINT, channel_addresses, places
from harness.store.files import digest
from harness.store.records import DebianPackage

_INDEX = "repodata.json"
_KERNEL = "5.10"  # a container has the host's, which must not change the answer
_MOST_LINES = 20


def resolve(jail: Jail, target: Target, wanted: Sequence[str]) -> tuple[DebianPackage, ...]:
    specs = [_spec(text) for text in wanted]
    virtual = {"__glibc": target.glibc_version, "__linux": _KERNEL, "__unix": "0"}
    offered = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in virtual.items()
    ]
    series = target.python_series
    same_python = [f"python {series}.*", f"python_abi {series}.* *_cp{series.replace('.', '')}"]
    with jail.cache.scratch() as scratch:
        indexes = [_index(jail, platform, scratch) for platform in (target.conda_platform, "noarch")]
        solving = rattler.solve_with_sparse_repodata(
            specs, indexes, virtual_packages=offered, constraints=list(map(rattler.MatchSpec, same_python))
        )
        try:
            records = asyncio.run(solving)
        except SolverError as error:
            said = "\n".join(str(error).strip().splitlines()[:_MOST_LINES])
            hint = f"`conda search -c {CHANNEL} NAME` lists the versions of a package"
            raise PortError(f"{CHANNEL} cannot meet the dependencies for {target}:\n{said}", hint) from None
    return tuple(sorted((_pin(record, target) for record in records), key=lambda package: package.name))


def _spec(text: str) -> rattler.MatchSpec:
    try:
        return rattler.MatchSpec(text.removeprefix(f"{CHANNEL}::"))
    except InvalidMatchSpecError as error:
        raise InputError(f'"conda:{text}" is not valid: {error}', 'write it as in "conda:glslang>=15"') from None


def _pin(record: rattler.RepoDataRecord, target: Target) -> DebianPackage:
    if not record.sha256:
        raise PortError(f"{CHANNEL} gives no sha256 for {record.file_name}, so it cannot be pinned")
    return DebianPackage(
        name=f"{record.name.normalized}/{CHANNEL}",
        version=str(record.version),
        architecture="all" if record.subdir == "noarch" else target.architecture,
        sha256=record.sha256.hex(),
        size=record.size or 0,
        path=f"{CHANNEL}/{record.subdir}/{record.file_name}",
    )


def _index(jail: Jail, platform: str, scratch: Path) -> rattler.SparseRepoData:
    """It is kept packed, until the jail is updated."""
    key = digest([channel_addresses(), platform, last_renewal(jail.cache, jail.base.record.name)])
    path = next(jail.cache.obtain("lists", key, lambda folder: _download(platform, folder)).iterdir())
    try:
        if path.name != _INDEX:
            with zstandard.open(path) as packed, (path := scratch / platform).open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        return rattler.SparseRepoData(rattler.Channel(CHANNEL), platform, path)
    except (zstandard.ZstdError, OSError) as error:
        hint = f"{NETWORK_HINT}; `harness jail update` drops this copy"
        raise HostError(f"cannot read the index of {CHANNEL}/{platform}: {error}", hint) from None


def _download(platform: str, folder: Path) -> None:
    errors = []
    for name in (f"{_INDEX}.zst", _INDEX):
        for get in places(f"{platform}/{name}"):
            try:
                return get(folder / name)
            except HarnessError as error:
                errors.append(error.message)
                (folder / name).unlink(missing_ok=True)
    raise HostError(f"cannot download the index of {CHANNEL}/{platform}: {errors[-1]}", NETWORK_HINT)
