"""stage: install into $DESTDIR, and check what arrived there."""

import shutil

from harness.errors import PortError
from harness.phases.context import Build
from harness.phases.qa.staged import Staged, survey
from harness.phases.qa.table import CHECKS, load_check
from harness.recipe.port import PREFIX
from harness.spirv.compiler import read_manifest
from harness.store.files import inside, remove_tree


def stage(build: Build) -> None:
    build.announce("Staging")
    build.scripts(build.recipe.stage)
    _install_modules(build)
    staged = survey(build)
    for name in staged.files:
        build.log.line(f"Staged: {name}")
    build.log.line("====> Running Q/A tests (stage-qa)")
    _check(build, staged)


def _install_modules(build: Build) -> None:
    if not (build.recipe.spirv and build.recipe.spirv.install):
        return
    target = inside(build.folder("stage"), f"{PREFIX.lstrip('/')}/{build.recipe.spirv.install}")
    if target is None or any(step.is_file() for step in (target, *target.parents)):
        raise PortError(f"cannot install the modules: {build.recipe.spirv.install} is a file, or a link that leads out")
    target.mkdir(parents=True, exist_ok=True)
    for module in read_manifest(build.modules).modules:
        remove_tree(target / f"{module.name}.spv")
        shutil.copyfile(build.modules / f"{module.name}.spv", target / f"{module.name}.spv")


def _check(build: Build, staged: Staged) -> None:
    errors = []
    for name in CHECKS:
        for problem in load_check(name)(staged):
            if name in build.recipe.qa:
                build.log.line(f"=> Waived: {problem.text} [{name}]: {build.recipe.qa[name]}")
            elif problem.fatal:
                build.log.line(f"Error: {problem.text} [{name}]")
                errors.append((name, problem.text))
            else:
                build.log.line(f"Warning: {problem.text} [{name}]")
    if errors:
        name, text = errors[0]
        more = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
        hint = f"{CHECKS[name]}; or waive the check with `qa: {{{name}: the reason}}`"
        raise PortError(f"stage-qa: {text}{more}", hint)
