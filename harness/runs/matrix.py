"""The ports of a run in each of its configurations."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from harness.errors import InputError, PortError
from harness.jail.configuration import Configuration, product
from harness.jail.distributions.table import DEFAULT
from harness.jail.drivers import DRIVERS, Driver
from harness.jail.flavors import packages_for
from harness.jail.jail import Jail
from harness.phases.plan import Settings
from harness.recipe.port import Port
from harness.recipe.schema import Coverage, Recipe
from harness.runs.jails import jail_for
from harness.runs.wording import visible
from harness.store.records import RunRecord, configured
from harness.suites.baselines.files import configurations_named


class Matrix(NamedTuple):
    ports: dict[str, Port]  # by name, each after those that it needs
    notes: tuple[str, ...]  # of the drivers that a base lacks


def configurations(settings: Settings) -> tuple[Configuration, ...]:
    return product(settings.bases, settings.flavors)


def only_configuration(settings: Settings) -> str:
    """The name of the one, for a tool that works on one build."""
    first, *others = configurations(settings)
    if others:
        raise InputError("this command works on one configuration", "give one --base and one --flavor at most")
    return first.name


def in_configuration(settings: Settings, name: str) -> Settings:
    """The settings of a run that holds only this one."""
    configuration = Configuration.named(name)
    bases, flavors = (tuple(filter(None, [word])) for word in (configuration.base, configuration.flavor.name))
    return replace(settings, bases=bases, flavors=flavors)


def configuration_in(record: RunRecord, origin: str, settings: Settings) -> str:
    """The one that the settings name; else that in which the run's port failed, or its first."""
    if settings.bases or settings.flavors:
        return only_configuration(settings)
    ports = sorted((port for port in record.ports if port.origin == origin), key=lambda port: port.green)
    return ports[0].configuration if ports else ""


def check_trusted(name: str, jail: Jail) -> None:
    """A run or a package may be a stranger's, and apt runs in an image with the network and the user's logins."""
    configuration = Configuration.named(name)
    if configuration.is_image and not jail_for(jail, name).base.is_made:
        hint = f"if you trust it, run `harness jail update {configuration.base}` first"
        raise InputError(f"it was built on the image {configuration.base}, which this machine has not used", hint)


def update_bases(jail: Jail, settings: Settings) -> None:
    for name in dict.fromkeys(Configuration(each.base).name for each in configurations(settings)):
        jail_for(jail, name).base.update()


def expand(ports: Mapping[str, Port], settings: Settings, jail: Jail, tested: Collection[str]) -> Matrix:
    """The product of the ports, which are by origin, and the configurations."""
    if settings.bases:
        jail.base.check_named(settings.bases)
    chosen = configurations(settings)
    if settings.selection.update_baseline and len(chosen) > 1 and Configuration() in chosen:
        message = "--update-baseline cannot take the default configuration with others, since they read its files too"
        raise InputError(message, "update the default first, and then the others")
    found, notes = {}, list[str]()
    for configuration in chosen:
        own = jail_for(jail, configuration.name)
        for port in ports.values():
            port = with_packages(port, configuration)
            if configuration.base:
                port, lacking = _with_drivers(
                    port, settings, own, tested=settings.until == "test" and port.origin in tested
                )
                notes += lacking
            notes += _unread_baselines(port) if configuration.name else ()
            notes += _own_compiler(port, settings) if not configuration.flavor.name else ()
            found[configured(port.origin, port.configuration)] = port
    return Matrix(found, tuple(dict.fromkeys(notes)))


def with_packages(port: Port, configuration: Configuration) -> Port:
    """The port in a configuration. A suite's setup compiles too, and a sanitized program needs the libraries."""
    if not configuration.name:
        return port
    depends, more = port.recipe.depends, packages_for(configuration.flavor)
    build, test = (tuple(dict.fromkeys((*names, *more))) for names in (depends.build, depends.test))
    recipe = replace(port.recipe, depends=replace(depends, build=build, test=test))
    return replace(port, recipe=recipe, configuration=configuration.name)


def _with_drivers(port: Port, settings: Settings, jail: Jail, *, tested: bool) -> tuple[Port, list[str]]:
    """A driver that the base lacks is left out of the recipe's list. One that the user named must be there."""
    selection = settings.selection
    if not any(suite.needs_vulkan for suite in port.recipe.tests) or (selection.driver_files and not selection.drivers):
        return port, []
    names, title = selection.drivers or port.recipe.drivers, jail.base.distribution.title
    lacking = {name: reason for name in names if name in DRIVERS for reason in _lack(DRIVERS[name], jail)}
    if lacking and (selection.drivers or (tested and len(lacking) == len(set(names)))):
        name, reason = next(iter(lacking.items()))
        raise InputError(
            f"{title} has no driver {name}: {reason}", f"choose another --driver, or --base {DEFAULT.name}"
        )
    recipe = without_drivers(port.recipe, lacking)
    return replace(port, recipe=recipe), [
        f"Not tested on {name} under {title}: {why}" for name, why in lacking.items() if tested
    ]


def without_drivers(recipe: Recipe, lacking: Collection[str]) -> Recipe:
    """The floors of coverage go with them, since they speak of all drivers together."""
    drivers = tuple(name for name in recipe.drivers if name not in lacking)
    return recipe if drivers == recipe.drivers else replace(recipe, drivers=drivers, coverage=Coverage())


def _own_compiler(port: Port, settings: Settings) -> Iterator[str]:
    """The default flavor is the recipe's own choice, which is gcc unless it installs another compiler."""
    if "gcc" in settings.flavors and any(re.fullmatch(r"clang(-\d+)?", name) for name in port.recipe.depends.build):
        yield f"{port.origin} installs clang itself, and --flavor gcc does not keep its build from using that"


def _unread_baselines(port: Port) -> Iterator[str]:
    """A file that spells its configuration in another way applies to none."""
    for file, written in configurations_named(port.folder).items():
        try:
            hint = f'write "@{name}"' if (name := Configuration.named(written).name) else "leave it out"
        except InputError as error:
            name, hint = "", error.hint or ""
        if name != written:
            yield visible(f'{port.origin}: baselines/{file} is not read: no configuration is named "{written}"; {hint}')


def _lack(driver: Driver, jail: Jail) -> Iterator[str]:
    distribution = jail.base.distribution
    if any("/" in name for name in driver.install) and not distribution.newest:
        yield "it has no suite with today's Mesa"
    if driver.unpack and not distribution.bootstrapper:
        try:
            jail.for_port({}).package(driver.unpack)
        except PortError:
            yield f"its apt sources lack {driver.unpack}"
