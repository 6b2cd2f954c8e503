"""Which entry point of a source a task means."""

from collections.abc import Mapping

from ..protocol.compiler import Stage, Task


class NoEntry(Exception):
    """The message says why, and what to write."""


class SeveralEntries(Exception):
    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names


def choose_entry(task: Task, marked: Mapping[str, Stage], *, unmarked: bool = False) -> tuple[str, Stage]:
    """`marked` has those that the source declares. With `unmarked`, any other function can be one too."""
    fitting = tuple(name for name, stage in marked.items() if task.stage in (None, stage))
    if task.entry is None and len(fitting) > 1:
        raise SeveralEntries(fitting)
    name = task.entry or next(iter(fitting), "main")
    if name in fitting:
        return name, marked[name]
    if name in marked:
        raise NoEntry(f'the entry point "{name}" is a {marked[name]} shader, and a {task.stage} shader is asked for')
    if not unmarked:
        wanted = f'entry point "{name}"' if task.entry else f"{task.stage or ''} entry point".lstrip()
        found = ", ".join(f"{each} ({stage})" for each, stage in marked.items())
        raise NoEntry(f"it has no {wanted}" + (f"; it has {found}" if found else "; exclude it if it is only a part"))
    if (stage := task.stage or task.default_stage) is None:
        raise NoEntry(f'nothing says of which stage "{name}" is; give `stage:` in the recipe, and `entry:` if need be')
    return name, stage
