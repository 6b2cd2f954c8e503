"""The check `subgroups`: tests whose shaders depend on subgroups run again at other sizes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

from harness.guest.protocol.checks import VARIATION, Found, NotChecked, Noted, Seen
from harness.guest.protocol.subgroups import CHECK as NAME
from harness.guest.protocol.subgroups import Role, Setting, Suspect, read_note
from harness.guest.protocol.tests import Result
from harness.suites.checks.protocol import Check, Trial
from harness.suites.running.layers import CHECKER

SIZES = (4, 8, 16, 32, 64, 128)
_PARTLY = (32, 16)  # what Intel's GPUs do when a shader needs many registers
_MOST_NARROWINGS = 4
_BITS_OF_A_LANE = _BITS_OF_A_WORD = 32
_PASSED = ("Pass", "Warn")
_NO_VERDICT = {"Timeout": "the test ran out of time", "Missing": "the test was not reached"}


class _Line(NamedTuple):
    suspect: Suspect
    module: Noted

    @property
    def where(self) -> str:
        file, line = self.suspect.file, self.suspect.line
        return f"{file}:{line}" if file and line else f"{self.suspect.instruction} in {self.suspect.function}"


def examine(trial: Trial, results: Mapping[str, Result]) -> dict[str, Seen]:
    modules = {
        name: noted
        for name, result in results.items()
        if result.status in _PASSED
        if (noted := [each for each in (result.seen | result.seen_outside).noted if each.check == NAME])
    }
    return _Examination(trial, modules).seen() if modules else {}


class _Examination:
    def __init__(self, trial: Trial, modules: Mapping[str, Sequence[Noted]]) -> None:
        self._trial, self._modules, self._usual = trial, modules, trial.driver.subgroup_size
        self._lavapipe = trial.driver.device.startswith("llvmpipe")
        self._faults: dict[str, dict[Setting, Result]] = defaultdict(dict)
        self._gaps: dict[str, dict[NotChecked, list[Setting]]] = defaultdict(lambda: defaultdict(list))

    def seen(self) -> dict[str, Seen]:
        for size, filled in (*((size, size) for size in SIZES if size != self._usual), _PARTLY):
            setting = self._setting(size, filled)
            for name, result in self._run(self._modules, setting).items():
                if gaps := self._gaps_of(name, result):
                    for gap in gaps:
                        self._gaps[name][gap].append(setting)
                elif _fails(result) or result.seen.found:
                    self._faults[name][setting] = result
        self._discount_usual()
        found = {name: self._outside(name) for name in self._faults}
        proven = self._narrow([name for name in self._faults if not found[name]])
        return {
            name: Seen(
                found=(found[name] or (self._failure(name, proven.get(name)),)) if name in found else (),
                not_checked=tuple(
                    replace(gap, reason=f"{_with(settings)}: {gap.reason}")
                    for gap, settings in self._gaps[name].items()
                ),
            )
            for name in self._modules
        }

    def _setting(self, size: int, filled: int) -> Setting:
        """lavapipe's own subgroups can be made smaller. Larger ones are always made of several of the driver's."""
        native = min(size, self._usual) if self._lavapipe else self._usual
        return Setting(size=size, filled=filled, native=native, usual=self._usual)

    def _run(self, names: Iterable[str], setting: Setting) -> dict[str, Result]:
        env = {VARIATION: f"{NAME}:{setting}"}
        if self._lavapipe:
            env["LP_NATIVE_VECTOR_WIDTH"] = str(_BITS_OF_A_LANE * setting.native)
        if setting.native != self._usual:
            env["MESA_SHADER_CACHE_DISABLE"] = "true"  # code for one width must not be taken for another
        results = self._trial.run([*names], env)
        missing = [name for name, result in results.items() if result.status == "Missing"]
        # A neighbour in its process may have spoiled the driver's heap.
        crashed = [[name] for name, result in results.items() if result.status == "Crash"]
        for some in (missing, *crashed):
            if 0 < len(some) < len(results):
                results |= self._run(some, setting)
        return results

    def _gaps_of(self, name: str, result: Result) -> list[NotChecked]:
        """Why this result shows nothing. If one module kept the driver's size, the whole test may fail for that."""
        if result.status in _NO_VERDICT:
            return [self._gap(name, _NO_VERDICT[result.status])]
        return [*dict.fromkeys(result.seen.not_checked)]

    def _gap(self, name: str, reason: str) -> NotChecked:
        module = self._modules[name][0]
        return NotChecked(sha256=module.sha256, body=module.body, name=module.name, check=NAME, reason=reason)

    def _discount_usual(self) -> None:
        """What a second run shows at the usual size too has another cause."""
        setting = self._setting(self._usual, self._usual)
        for name, control in self._run(self._faults, setting).items() if self._faults else ():
            faults, known = self._faults.pop(name), {_identity(each) for each in control.seen.found}
            if control.status not in _PASSED:
                self._gaps[name][self._gap(name, "the test does not pass a second time at any size")] += faults
                continue
            for varied, result in faults.items():
                new = tuple(each for each in result.seen.found if _identity(each) not in known)
                if new or _fails(result):
                    self._faults[name][varied] = replace(result, seen=Seen(found=new))

    def _outside(self, name: str) -> tuple[Found, ...]:
        """The indices that leave their arrays only at some sizes."""
        places: dict[object, dict[Setting, Found]] = defaultdict(dict)
        for setting, result in self._faults[name].items():
            for each in result.seen.found:
                places[_identity(each)].setdefault(setting, each)
        return tuple(
            replace(first, check=NAME, tentative=False, message=f"{_with(found)}, {first.message}")
            for found in places.values()
            for first in [*found.values()][:1]
        )

    def _lines(self, name: str) -> list[_Line]:
        """The likeliest first, going by the sizes at which the test fails."""
        order, sizes = [*get_args(Role)], [setting.size for setting in self._faults[name]]
        if min(sizes) <= _BITS_OF_A_WORD:
            order.append(order.pop(order.index("first word")))
        if max(sizes) < self._usual:  # there are more subgroups then
            order.insert(order.index("size"), order.pop(order.index("count")))
        lines = {each.key: _Line(each, module) for module in self._modules[name] for each in read_note(module.note)}
        return sorted(lines.values(), key=lambda line: order.index(line.suspect.role))

    def _narrow(self, names: Sequence[str]) -> dict[str, _Line]:
        """For each test, a line such that it passes once that line alone sees the usual size."""
        lines = {name: self._lines(name) for name in names}
        untried = {name: lines[name][:_MOST_NARROWINGS] for name in names if len(lines[name]) > 1}
        common = Counter(setting for name in untried for setting in self._faults[name])
        proven: dict[str, _Line] = {}
        while untried:
            setting = max(
                self._faults[next(iter(untried))], key=lambda each: (each.native == self._usual, common[each])
            )
            # One run serves several tests, as long as none has a line that is spared for another.
            together: dict[str, _Line] = {}
            spared, needed = set[str](), set[str]()
            for name, (line, *_) in untried.items():
                others = {each.suspect.key for each in lines[name]} - {line.suspect.key}
                if setting in self._faults[name] and not others & spared and line.suspect.key not in needed:
                    together[name] = line
                    spared.add(line.suspect.key)
                    needed |= others
            for name, result in self._run(together, replace(setting, spared=frozenset(spared))).items():
                if result.status in _PASSED and not result.seen.not_checked:
                    proven[name] = together[name]
                untried[name].pop(0)
                if name in proven or not untried[name]:
                    del untried[name]
        return proven

    def _failure(self, name: str, proven: _Line | None) -> Found:
        faults, lines = self._faults[name], self._lines(name)
        message = f"the test passes with subgroups of {self._usual}, but fails {_with(faults)}"
        if not lines:
            module = self._modules[name][0]
            return Found(sha256=module.sha256, body=module.body, name=module.name, check=NAME, message=message)
        suspect, module = line = proven or lines[0]
        if proven:
            message += f"; it passes again if {suspect.what} on this line alone keeps the size {self._usual}"
        elif suspect.role == "first word" and min(each.size for each in faults) > _BITS_OF_A_WORD:
            message += f"; this line uses only the first 32 bits of {suspect.what}"
        elif others := [each.where for each in lines if each != line]:
            message += f"; {suspect.what} is the likeliest cause, and subgroups also matter at {_listed(others[:4])}"
        else:
            message += f"; only this line depends on them, through {suspect.what}"
        return Found(
            sha256=module.sha256,
            body=module.body,
            name=module.name,
            check=NAME,
            message=message,
            file=suspect.file,
            line=suspect.line,
            variable=suspect.what if suspect.what.startswith("gl_") else None,
            function=suspect.function,
            instruction=suspect.instruction,
        )


def _fails(result: Result) -> bool:
    """A test that skips has declined the size, as it may."""
    return result.status in ("Fail", "Crash")


def _identity(found: Found) -> object:
    """A program may make other modules from one source for each size."""
    return found.file, found.line, found.variable, found.function


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _with(settings: Collection[Setting]) -> str:
    sizes = [str(each.size) for each in settings if each.filled == each.size]
    parts = [f"with subgroups of {_listed(sizes)}"] if sizes else []
    parts += [
        f"with subgroups of {each.size} that hold only {each.filled} invocations"
        for each in settings
        if each.filled < each.size
    ]
    return ", and ".join(parts)


CHECK = Check(layer=CHECKER, examine=examine)
