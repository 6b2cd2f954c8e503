"""The share that packages of PyPI and conda-forge have in the phases."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.errors import PortError
from harness.guest.protocol.install import FOLDER
from harness.jail.foreign.install import file_names, foreign_folder
from harness.jail.foreign.target import target_of
from harness.jail.tools import fetch_packages
from harness.phases.context import Context
from harness.phases.prepare.pinning import pinned_foreign
from harness.phases.prepare.requirements import Needs, Requirements
from harness.recipe.build_systems import WHEELS
from harness.recipe.foreign import NotYetKnown, is_foreign
from harness.store.files import inside


def fetch_foreign(context: Context) -> None:
    """Those of the tests too, unless only the built wheel can tell which they are."""
    resolution, plan, jail = context.resolution, context.plan, context.jail
    chosen = [resolution.foreign, resolution.to_run]
    if context.recipe.tests and context.settings.until in ("fetch", "checksum", "test-depends", "test"):
        with suppress(NotYetKnown):
            if names := Requirements(plan, jail).to_test(built_with=resolution.foreign).foreign:
                chosen.append(pinned_foreign(plan, jail, names, jail.resolve(["python3"]), "test"))
    packages = list(dict.fromkeys(package for each in chosen if each for package in each.packages))
    fetch_packages(jail, packages, context.log.line)
    for package in packages:
        context.log.line(f"=> SHA256 Checksum OK for {package.path.rpartition('/')[2]}.")


def needs_of_tests(context: Context) -> Needs:
    built = context.earlier.built
    assert built
    staged = context.products.need("payloads", built.package.payload) if context.recipe.uses == "python" else None
    requirements = Requirements(context.plan, context.jail, staged)
    return requirements.to_test(built.package.libraries, context.resolution.foreign)


def foreign_libraries(context: Context) -> set[str]:
    """The names of the files that will be there at run time too, of those that the build saw."""
    resolution, jail, log = context.resolution, context.jail, context.log.line
    if not (resolution.foreign and resolution.to_run):
        return set()
    return file_names(foreign_folder(jail, resolution.to_run, jail.root(resolution.root, log), log))


def is_foreign_folder(context: Context, path: str) -> bool:
    return bool(context.resolution.to_run) and path.startswith(f"{FOLDER}/")


def debian_names(context: Context, names: list[str]) -> Iterator[str]:
    """What a package's Depends has for these dependencies."""
    yield from (name for name in names if not is_foreign(name))
    if context.recipe.uses == "python":  # its files lie in the folder of one version
        yield from ("python3", f"python{target_of(context.resolution.root, context.jail.architecture).python_series}")


def control_field(context: Context) -> dict[str, str]:
    return Requirements(context.plan, context.jail, context.folder("stage")).control_field()


def keep_wheel(context: Context, output: Path) -> str | None:
    """Copy the wheel beside the package, and give its name. A recipe with a script of its own may have made none."""
    folder = inside(context.folder("build"), WHEELS) if context.recipe.uses == "python" else None
    wheels = [path for path in folder.glob("*.whl") if path.is_file() and not path.is_symlink()] if folder else []
    if len(wheels) != 1:
        return None
    if not wheels[0].name.isprintable():
        raise PortError(f"cannot keep the wheel {wheels[0].name!a}: its name is not printable")
    shutil.copyfile(wheels[0], output / wheels[0].name)
    return wheels[0].name
