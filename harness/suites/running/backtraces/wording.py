"""A backtrace as text: the process and the thread that matter come first, and idle ones are left out."""

import itertools
import posixpath
import re
import signal
from collections.abc import Sequence

from harness.suites.running.backtraces.snapshots import Snapshot
from harness.suites.running.backtraces.symbols import MOST_FRAMES, Frame, Threads

_LAUNCHER = re.compile(r"(?:\S*/)?(?:(?:ba|da)?sh|timeout|ctest|make|ninja|xargs)\b|\S*python\S* \S*/meson ")
_SYSTEM = ("/usr/lib/", "/lib/", "/lib64/", "/usr/lib64/", "/usr/bin/", "/bin/")
_START = re.compile(r"_start$|__libc_start_|start_thread$|__clone|clone3?$")
_IN_LIBC = "?? in libc.so.6"
_MOST_THREADS, _MOST_PROCESSES, _WIDTH = 12, 4, 300


def backtrace(processes: Sequence[tuple[Snapshot, Threads]]) -> str:
    """The latest crash comes first, since a test that went on after one meant it to happen."""
    crashed = [each for each in reversed(processes) if each[0].signal]
    hung = sorted((each for each in processes if not each[0].signal), key=lambda each: _is_idle_tool(*each))
    ordered = sorted([*hung, *crashed], key=lambda each: bool(_LAUNCHER.match(each[0].command)))
    shown = [each for each in ordered if not (each[0].has_children and _LAUNCHER.match(each[0].command))] or ordered
    lines = [line for snapshot, threads in shown[:_MOST_PROCESSES] for line in _process(snapshot, threads)]
    lines += [f"{len(shown) - _MOST_PROCESSES} more processes are not shown."] if shown[_MOST_PROCESSES:] else []
    return "\n".join("".join(filter(str.isprintable, line[:_WIDTH])) for line in lines)


def _is_idle_tool(snapshot: Snapshot, threads: Threads) -> bool:
    running = any(note.running for note in snapshot.threads.values())
    return not running and not any(_has_own_code(snapshot, frames) for frames in threads.values())


def _process(snapshot: Snapshot, threads: Threads) -> list[str]:
    what = f"{snapshot.program} {_fate(snapshot)}"
    refusal = f"this system does not let one process look at another ({snapshot.refused})"
    stacks = {id_: tuple(_frames(snapshot, threads[id_])) for id_ in snapshot.threads if threads.get(id_)}
    if not stacks:
        return [f"{what}. No backtrace: {refusal if snapshot.refused else 'its stacks could not be read'}."]
    first, *others = stacks
    others = [id_ for id_ in others if snapshot.threads[id_].running or _has_own_code(snapshot, threads[id_])]
    groups: dict[tuple[str, ...], list[int]] = {}
    for id_ in (first, *sorted(others, key=lambda id_: not snapshot.threads[id_].running)):
        groups.setdefault(stacks[id_], []).append(id_)
    lines, count = list[str](), 0
    for stack, ids in itertools.islice(groups.items(), _MOST_THREADS):
        note, count = snapshot.threads[ids[0]], count + len(ids)
        thread = f'hread "{note.name}"' + (f" and {len(ids) - 1} more like it" if ids[1:] else "")
        if lines:
            lines.append(f"T{thread}, {'running' if note.running else 'waiting'}:")
        else:
            lines.append(f"{what}, in t{thread}:" if len(snapshot.threads) > 1 else f"{what}:")
        lines += stack
    if rest := len(snapshot.threads) - count:
        why = f"Other threads are not shown, since {refusal}." if snapshot.refused else None
        lines.append(why or f"Not shown: {rest} more {'thread' if rest == 1 else 'threads'}, mostly idle in libraries.")
    return lines


def _fate(snapshot: Snapshot) -> str:
    if not snapshot.signal:
        return "was still running when the time ran out"
    name = signal.Signals(snapshot.signal).name if snapshot.signal in set(signal.Signals) else "a signal"
    if snapshot.called:
        return f"died of {name} when it called the address {snapshot.called}"
    return f"died of {name}" + (f" at the address {snapshot.address}" if snapshot.address else "")


def _has_own_code(snapshot: Snapshot, frames: list[Frame]) -> bool:
    found = (snapshot.code_at(frame.address) for frame in frames)
    return any(code and not code.path.startswith(_SYSTEM) for code in found)


def _frames(snapshot: Snapshot, frames: list[Frame]) -> list[str]:
    """Without the C library's start of a thread. A frame that repeats, as in a recursion, is given once."""
    texts = [_frame(snapshot, frame) for frame in itertools.takewhile(lambda f: not _START.match(f.function), frames)]
    while texts[1:] and texts[-1] == _IN_LIBC:
        texts.pop()
    lines, number = [], 0
    for text, alike in itertools.groupby(texts):
        count = len(list(alike))
        lines.append(f"#{number} {text}" + (f", {count} frames" if count > 1 else ""))
        number += count
    return lines + (["Deeper frames are not shown."] if len(frames) >= MOST_FRAMES else [])


def _frame(snapshot: Snapshot, frame: Frame) -> str:
    code, function = snapshot.code_at(frame.address), frame.function
    function = function if len(function) <= 160 else f"{function[:157]}..."
    if frame.place:
        return f"{function or '??'} at {frame.place}"
    if code and not code.path:
        return "code that was compiled at run time, such as a shader"
    module = posixpath.basename(code.path) if code else ""
    if function:
        return f"{function} in {module}" if module else function
    if module == "libc.so.6":
        return _IN_LIBC
    return f"?? in {module}{frame.offset}" if module else "??"
