"""From a module and the names of checks to all that the checker layer needs."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ..module.binary import HEADER_WORDS, Module, read_module
from ..module.errors import BadModule
from ..protocol.checks import FAULTS, LINES, MarkedFault, Marks, NotChecked
from .accesses import Accesses
from .barriers import Barriers
from .bounds import ROBUST, Bounds
from .invocations import Invocations
from .lines import Lines
from .outputs import Colours, Varyings
from .sites import MOST_SITES, Site, pack
from .taint.follow import Taint
from .texels import Texels
from .undefined import Undefined
from .variations.table import VARIATIONS
from .work import Part, Work, announcement


@dataclass(frozen=True, kw_only=True)
class Request:
    model: int  # an ExecutionModel
    entry: str
    checks: Collection[str]
    variation: str = ""


@dataclass(frozen=True)
class Instrumented:
    code: bytes  # empty if the module is to stay as it is
    packed: bytes
    marks: Marks


def instrument(code: bytes, request: Request) -> Instrumented:
    """A module that cannot be instrumented stays as it is, and says so for each check."""
    try:
        return _instrument(code, request)
    except BadModule as error:
        reason = str(error)
    except (LookupError, TypeError, ValueError, RecursionError) as error:  # an operand is missing or out of place
        reason = f"the harness cannot follow its code ({error!r})"
    checks = (
        [request.variation.partition(":")[0]] if request.variation else sorted({*request.checks} - {ROBUST, FAULTS})
    )
    events = [announcement(NotChecked(check=check, reason=reason)) for check in checks]
    return Instrumented(b"", pack(b"", 0, list[Site](), events), Marks((), ()))


def _instrument(code: bytes, request: Request) -> Instrumented:
    work = Work(read_module(code), request.model, request.entry, request.checks)
    lines = Lines(work)
    parts, faults = _parts(work, request, lines), list[MarkedFault]()
    if FAULTS in request.checks and not request.variation:
        from .faults import Faults

        parts.insert(1, Faults(work, lines, faults.append))
    module = work.apply([*parts, Invocations(work)])
    if len(work.sites.all) > MOST_SITES:
        raise BadModule(f"it has more than {MOST_SITES} places to check")
    varied = request.variation and not all(part.idle for part in parts)
    changed = module.to_bytes() if work.runtime.used or varied else b""
    packed = pack(changed, _word_of(module, work.runtime.address), work.sites.all, list(work.announcements))
    return Instrumented(changed, packed, replace(lines.marks, faults=tuple(faults)))


def _parts(work: Work, request: Request, lines: Lines) -> list[Part]:
    if request.variation:
        check, _, setting = request.variation.partition(":")
        return [VARIATIONS[check].vary(work, setting)]
    parts: list[Part] = [variation.survey(work) for name, variation in VARIATIONS.items() if name in work.checks]
    for part, checks in (
        (Barriers, ("races",) if work.compute or work.may_race else ()),
        (Accesses, ("races", "uninitialized", "bounds", "sync")),
        (Texels, ("races", "sync")),
        (Varyings, ("uninitialized",)),
        (Colours, ("uninitialized",)),
        (Taint, ("uninitialized", "undefined", "precision")),
        (Undefined, ("undefined",)),
        (Bounds, ("bounds",)),  # the last, since it changes indices
    ):
        if any(check in work.checks for check in checks):
            parts.append(part(work))
    return [lines, *parts] if LINES in work.checks else parts


def _word_of(module: Module, constant: int) -> int:
    """Where the value of a constant stands; 0 for none."""
    at = HEADER_WORDS
    for each in module.declarations if constant else ():
        at += len(each.words())
        if each.result == constant:
            return at - 1
    return 0
