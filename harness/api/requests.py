"""From what a caller gave to a checked request."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.api.options import Options, settings_of
from harness.errors import InputError
from harness.recipe.checkouts import with_checkout
from harness.recipe.port import PROJECT_FOLDER
from harness.recipe.tree import as_origin, is_project, load_port, origins
from harness.runs.request import Request, load_request
from harness.runs.wording import count, visible
from harness.suites.reach import check_reach, checking_flag
from harness.suites.runners.suite_keys import check_suite_keys
from harness.text import some


def request_of(
    tree: Path, ports: str | Path | Sequence[str | Path] | None, given: Options, command: str, changed_since: str | None
) -> Request:
    settings = settings_of(given, retest=command in ("test", "nightly"))
    settings = replace(settings, incremental=command in ("build", "test", "flakes") and not given.get("scheduler"))
    words = origins(tree) if ports is None else [ports] if isinstance(ports, str | Path) else ports
    names, notes = frozenset(as_origin(str(word)) for word in words), []
    selection = settings.selection
    if selection.affected and command not in ("build", "test"):
        raise InputError(f"--affected does not go with `{command}`", "only `build` and `test` can leave tests out so")
    if selection.affected and settings.until != "test":
        raise InputError("--affected has no effect on a run that stops before the tests", "leave it out")
    if selection.drivers or selection.driver_files or selection.validate or checking_flag(selection):
        tested = names if settings.until == "test" else ()
        check_reach((load_port(tree, name, given.get("options")) for name in sorted(tested)), selection)
    if changed_since:
        from harness.recipe.changes import touched_since

        touched = touched_since(tree, changed_since)
        for name in sorted(names - set(origins(tree))):
            load_port(tree, name)  # it says what is wrong with the name
        names &= set(touched.origins)
        notes += [] if names else [f"Nothing was built or tested: no chosen port changed since {changed_since}."]
        if touched.left_out:
            listed = f"{count(len(touched.left_out), 'changed file')} outside any port"
            notes.append(f"Left out, and so untested: {listed}: {some(touched.left_out, 20)}")
    request = load_request(tree, names, settings, given.get("options"), given.get("locked", False))
    if checkout := given.get("checkout"):
        request = replace(request, ports=with_checkout(request.ports, names, checkout))
    if selection.update_baseline and is_project(tree):
        (tree / PROJECT_FOLDER).mkdir(exist_ok=True)
    for name in sorted(names):
        check_suite_keys(request.ports[name])
    return replace(request, command=command, notes=tuple(map(visible, notes)))
