"""Vulkan drivers as data, and what a container needs to see exactly one of them."""

import json
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct, field, structs

from harness.engines.protocol import Job, Limits, Mount, Root
from harness.errors import HostError, InputError
from harness.jail.jail import Jail, Resolved
from harness.jail.jobs import ENV, Log, run_for_lines
from harness.store.files import copy_file, digest, file_digest
from harness.store.records import DebianPackage
from harness.store.tracer import installing
from harness.text import read_text, suggest

FOLDER = "/opt/driver"
HOST = "host"
_LIBRARY = "libdriver.so"
_SHADER_CACHE = "/mnt/shader-cache"


class Driver(Struct, frozen=True, kw_only=True):
    name: str
    device: str = ""  # how its device's name must start
    features: tuple[str, ...] = ()  # what that device must have
    install: tuple[str, ...] = ()  # packages for its layer; "{newest}" is that suite of the distribution
    unpack: str | None = None  # a package that is not installed, but is /mnt/driver.deb to `fill`
    fill: str = ""  # a script that leaves one manifest, and any library of its own, in the current folder
    env: dict[str, str] = field(default_factory=dict)
    file: str | None = None  # --driver-file: as it was given
    manifest: str | None = None  # its text
    library: Path | None = None  # and the library on the host that it names


_LAVAPIPE = Driver(
    name="lavapipe",
    device="llvmpipe",
    install=("mesa-vulkan-drivers",),
    fill="cp /usr/share/vulkan/icd.d/lvp_icd*.json .",
    # The subgroup size follows this width, which would otherwise follow the host's processor.
    env={"LP_NATIVE_VECTOR_WIDTH": "256"},
)

DRIVERS = {
    driver.name: driver
    for driver in (
        _LAVAPIPE,
        structs.replace(
            _LAVAPIPE,
            name="lavapipe-next",
            install=("mesa-vulkan-drivers/{newest}",),
            features=("cooperativeMatrix",),
        ),
        Driver(
            name="swiftshader",
            device="SwiftShader",
            unpack="chromium-common",
            fill="dpkg-deb --fsys-tarfile /mnt/driver.deb | tar -x --wildcards --xform 's,.*/,,' '*vk_swiftshader*'",
        ),
        Driver(name=HOST),  # whatever the loader finds on this system, under the engine none; a GPU comes first
    )
}
SOFTWARE = tuple(name for name in DRIVERS if name != HOST)


class DriverPlan(Struct, frozen=True):
    """A driver on a set of packages, resolved but not yet installed."""

    driver: Driver
    resolved: Resolved
    package: DebianPackage | None
    version: str
    build: str  # the hash of the driver alone

    @property
    def key(self) -> str:
        return digest([self.resolved.content, self.build])


class Provided(Struct, frozen=True):
    """What a job needs to run on a driver."""

    root: Root
    mounts: tuple[Mount, ...]
    env: dict[str, str]
    shader_cache: Path | None = None


def choose_drivers(names: Sequence[str], files: Sequence[str] = ()) -> list[Driver]:
    for name in names:
        if name not in DRIVERS:
            raise InputError(f'unknown driver "{name}"', suggest(name, DRIVERS))
    chosen = [DRIVERS[name] for name in dict.fromkeys(names)]
    for file in dict.fromkeys(files):
        driver = _from_manifest(Path(file))
        if driver.name in {"all", *DRIVERS, *(other.name for other in chosen)}:
            raise InputError(
                f'{file}: the driver name "{driver.name}" is taken',
                "a driver is named after its manifest, so rename that file",
            )
        chosen.append(driver)
    return chosen


def _from_manifest(path: Path) -> Driver:
    hint = 'give an ICD manifest: {"file_format_version": ..., "ICD": {"library_path": ..., "api_version": ...}}'
    try:
        manifest = json.loads(read_text(path))
        named = manifest["ICD"]["library_path"]
        library = path.absolute().parent / named
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}:{error.colno}: not JSON: {error.msg}", hint) from None
    except (KeyError, TypeError):
        raise InputError(f"{path}: has no ICD.library_path", hint) from None
    if library.is_file():
        manifest["ICD"]["library_path"] = f"./{_LIBRARY}"
    elif "/" in named:
        raise InputError(
            f"{path}: its library {library} does not exist",
            "correct `library_path`; a relative one starts at the manifest's folder",
        )
    # Mesa's package brings the libraries that most builds of a driver link to. Its own manifests stay unseen.
    return Driver(
        name=re.sub(r"[^A-Za-z0-9+._-]", "_", path.stem),
        install=_LAVAPIPE.install,
        env=_LAVAPIPE.env,
        file=str(path),
        manifest=json.dumps(manifest),
        library=library if library.is_file() else None,
    )


def driver_packages(jail: Jail, driver: Driver) -> list[str]:
    return [name.format(newest=jail.base.distribution.newest) for name in driver.install]


def plan_driver(jail: Jail, driver: Driver, on: Resolved) -> DriverPlan:
    if driver.name == HOST:
        if not jail.engine.guarantees_off:
            raise InputError("a container does not see the host's driver", "add --engine none")
        return DriverPlan(
            driver, on, None, HOST, os.urandom(16).hex()
        )  # it is not ours to hash, so no result is reused
    wanted = driver_packages(jail, driver)
    resolved = jail.resolve(wanted, on=on) if wanted else on
    package = jail.package(driver.unpack) if driver.unpack else None
    names = {name.partition("/")[0] for name in driver.install}
    own = [package] if package else [found for found in resolved.everything if found.name in names]

    def build(library: str | None) -> str:
        return digest([own, driver.fill, driver.env, driver.manifest, library])

    if driver.manifest:
        return DriverPlan(driver, resolved, package, "file", _keep_files(jail, driver.manifest, driver.library, build))
    return DriverPlan(driver, resolved, package, own[0].version, build(None))


def _keep_files(jail: Jail, manifest: str, library: Path | None, build: Callable[[str | None], str]) -> str:
    """Put the user's driver into the cache now, under the hash of that copy: they may rebuild it during the run."""
    key = build(file_digest(library) if library else None)
    if not jail.cache.find("drivers", key):
        with jail.cache.scratch() as folder:
            (folder / "driver.json").write_text(manifest, encoding="utf-8")
            if library:
                copy_file(library, folder / _LIBRARY)
                key = build(file_digest(folder / _LIBRARY))
            jail.cache.put("drivers", key, folder)
    return key


def provide(jail: Jail, plan: DriverPlan, log: Log, cache_name: str = "probe") -> Provided:
    """Install the driver if need be. Its shader cache is kept for each `cache_name`, so that ports share none."""
    root = jail.root(plan.resolved, log)
    if plan.driver.name == HOST:
        chosen = {name: value for name, value in os.environ.items() if name in ("VK_DRIVER_FILES", "VK_ICD_FILENAMES")}
        return Provided(root, (), {"HARNESS_DRIVER": HOST, "XDG_RUNTIME_DIR": "/tmp", **chosen})

    def fill(folder: Path) -> None:
        with installing(f"the driver {plan.driver.name}"):
            _fill(jail, plan, root, folder, log)

    folder = jail.cache.obtain("drivers", plan.build, fill)
    shaders = jail.cache.mutable("mesa", f"{cache_name}___{plan.driver.name}-{plan.build[:16]}")
    env = {
        # A folder and not a file: given a file, some programs open the driver themselves, and no layer loads.
        "VK_DRIVER_FILES": FOLDER,
        "VK_LOADER_LAYERS_DISABLE": "~implicit~",
        "MESA_SHADER_CACHE_DIR": _SHADER_CACHE,
        "XDG_RUNTIME_DIR": "/tmp",
        "HARNESS_DRIVER": plan.driver.name,
        **plan.driver.env,
    }
    return Provided(root, (Mount(folder, FOLDER), Mount(shaders, _SHADER_CACHE, writable=True)), env, shaders)


def _fill(jail: Jail, plan: DriverPlan, root: Root, folder: Path, log: Log) -> None:
    driver = plan.driver
    if driver.manifest:
        raise HostError(
            f"the copy of {driver.file} vanished from the cache", "run the command again, which makes it anew"
        )
    debs = jail.download([plan.package], log) if plan.package else []
    mounts = (Mount(folder, FOLDER, writable=True), *(Mount(deb, "/mnt/driver.deb") for deb in debs))
    job = Job(
        root=root, argv=("sh", "-ec", driver.fill), cwd=FOLDER, env=ENV, mounts=mounts, limits=Limits(seconds=900)
    )
    ended, lines = run_for_lines(jail.engine, job)
    if not ended.ok or len(list(folder.glob("*.json"))) != 1:
        raise HostError("\n".join((f"the package of {driver.name} does not hold one manifest", *lines[-10:])))
