"""The bug report of `harness shrink`, ready to paste into another project's tracker.

It says that two sides differ, never which is wrong: a shader may be at fault as well as a driver.
"""

import math
import re
import shlex
from collections.abc import Iterator, Sequence

from harness import __version__
from harness.guest.module.tables.grammar import Capability
from harness.guest.protocol.capture import ImageView
from harness.jail.drivers import DRIVERS
from harness.report.markdown.diff import code, fence
from harness.runs.shrink.standalone.arrays import named_values, value_text
from harness.runs.shrink.standalone.elements import differences, format_of, reading_of
from harness.runs.shrink.standalone.facts import Facts, Side, title
from harness.runs.shrink.standalone.fault import Fault, Output
from harness.runs.shrink.standalone.inputs import few_inputs
from harness.runs.shrink.standalone.precision import loose_operations
from harness.runs.shrink.standalone.privacy import shareable, shareable_disassembly, shareable_source
from harness.runs.shrink.standalone.program import COMPILE, PROGRAM
from harness.runs.wording import count, duration, shorten, visible
from harness.text import some

_MOST_ELEMENTS, _MOST_OUTPUTS, _MOST_FINDINGS, _MOST_INPUTS = 5, 3, 5, 8
_MOST_LINES = 120  # of a shader that is shown


def _quoted(text: str) -> str:
    return code(shareable(text))


def _sentence(text: str) -> str:
    """As it is, if it has only words, which can be no markup and no link."""
    return text if re.fullmatch(r"[A-Z][A-Za-z0-9 ,;'-]*\.", text) else _quoted(text)


def _block(lines: Sequence[str], language: str = "text") -> str:
    text = "\n".join(shorten(visible(line), 160) for line in lines)
    return f"{fence(text, 3)}{language}\n{text}\n{fence(text, 3)}"


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def bug_report(facts: Facts) -> str:
    sections = {
        "What differs": _differences(facts),
        "Precision": _precision(facts.fault),
        "Versions": _versions(facts),
        "To reproduce": _reproduce(facts),
        "The shader": _shader(facts),
        "How the case was made": _method(facts),
    }
    parts = [f"# {title(facts, _quoted)}", _summary(facts), *_warnings(facts)]
    for heading, paragraphs in sections.items():
        if body := list(filter(None, paragraphs)):
            parts += [f"## {heading}", *body]
    return "\n\n".join(parts) + "\n"


def _names(facts: Facts) -> tuple[str, str]:
    """What the text calls the bad side and the good one."""
    if facts.same_driver:
        return "the failing build", "the passing build"
    if facts.good and facts.good.driver != facts.bad.driver:
        return _quoted(facts.bad.driver), _quoted(facts.good.driver)
    return ("the failing driver", "the passing driver") if facts.good else (_quoted(facts.bad.driver), "")


def _summary(facts: Facts) -> str:
    fault, (bad, good) = facts.fault, _names(facts)
    work = "compiling one of its shaders" if fault.dispatch.end == "compiling" else "one compute dispatch"
    start = f"The test {_quoted(facts.test)} of {_quoted(facts.port)} comes down to {work}"
    if fault.symptom == "differs":
        other = f"than with {good}" if good else "than expected"
        unknown = "" if facts.same_driver else " That does not show which is wrong, or that either is."
        if facts.two_builds and not facts.same_driver:
            unknown += " The builds differ too, so the driver may play no part."
        return f"{start}, which gives other results with {bad} {other}.{unknown}"
    how = "crashes" if fault.symptom == "crashes" else f"does not end within {duration(fault.seconds)}"
    other = f"With {good} it runs to its end." if good else "No driver is known with which it runs to its end."
    return f"{start}, which {how} with {bad}. {other} The cause may lie in the driver or in the shader."


def _warnings(facts: Facts) -> Iterator[str]:
    """What may make this no fault of a driver, at the top."""
    if found := [name for name, findings in facts.checks.items() if findings]:
        yield f"**Suspect the shader first:** it does not pass {', '.join(map(_quoted, found))}; see the last section."
    elif Capability.GroupNonUniform in facts.fault.interface.requirements.capabilities and not facts.same_driver:
        yield "The shader may depend on the size of subgroups, which each device chooses for itself."


def _differences(facts: Facts) -> Iterator[str]:
    bad, good = _names(facts)
    outputs = [each for each in facts.fault.outputs if each.got is not None and differences(each, 1)[1]]
    if outputs:
        yield f"Expected is what {good} gives, and got is what {bad} gives." if good else ""
    for output in outputs[:_MOST_OUTPUTS]:
        worst, wrong, total = differences(output, _MOST_ELEMENTS)
        name, reading = facts.fault.name_of(output.of), reading_of(output)
        kind = reading.format or reading.stored
        tolerance = f" by more than the tolerance ({output.tolerance})" * any(vars(output.tolerance).values())
        verb, which = "differs" if wrong == 1 else "differ", f" The worst {len(worst)}:" * (wrong > len(worst))
        share = f"{wrong:,} of {count(total, 'element')}"
        yield f"In {_quoted(name)} ({kind}), {share} {verb}{tolerance}.{which}"
        rows = ["| Element | Expected | Got | Off by |", "|---|---|---|---|"]
        for each in worst:
            units = f" ({each.ulps:,.0f} ULP)" if reading.epsilon and each.ulps < 1e6 else ""
            error = f"{each.error:.3g}{units}" if math.isfinite(each.error) else ""
            rows.append(f"| {_place(output, each.element)} | {each.expected!s} | {each.got!s} | {error} |")
        yield "\n".join(rows)
    if more := [facts.fault.name_of(each.of) for each in outputs[_MOST_OUTPUTS:]]:
        yield f"These differ too: {_quoted(some(more, 10))}."


def _place(output: Output, element: int) -> str:
    if not isinstance(view := output.of, ImageView) or not (format := format_of(view)):
        return str(element)
    texel, channel = divmod(element, len(reading_of(output).values(bytes(format.size))))
    rest, x = divmod(texel, view.extent[0])
    z, y = divmod(rest, view.extent[1])
    deep = f", {'z' if view.type == '3D' else 'layer'} {z}" * (view.extent[2] * view.layers > 1)
    return f"{element} (x {x}, y {y}{deep}, channel {channel})"


def _precision(fault: Fault) -> Iterator[str]:
    if fault.symptom != "differs":
        return
    if loose := loose_operations(fault.module):
        yield (
            "**The difference may be allowed.** The module has operations whose precision Vulkan leaves loose, and each"
            " side may be off by the whole amount (see Precision of Individual Operations in the specification):"
        )
        yield _list(
            [code(clause.partition(":")[0]) + ":" + clause.partition(":")[2].replace("*", "\\*") for clause in loose]
        )
    if any(reading_of(each).epsilon for each in fault.outputs):
        yield (
            f"{'A' if loose else 'The module has no loosely defined function such as `sin` or `pow`. But a'} driver may"
            f" {'also ' * bool(loose)}reorder and fuse float arithmetic, flush denormals, and assume that no NaN or"
            " infinity occurs, unless the module forbids that."
        )


def _variables(side: Side) -> str:
    """With those that the harness always sets for this driver."""
    usual = DRIVERS[side.driver].env if side.driver in DRIVERS else {}
    return " ".join(f"{name}={shlex.quote(value)}" for name, value in {**usual, **side.env}.items())


def _side(side: Side, *, driver: bool, build: bool) -> str:
    parts = {
        "driver": side.driver * driver,
        "device": side.device * driver,
        "version": side.version * driver,
        "Vulkan": side.api_version * driver,
        "from": ", ".join(side.packages) * driver,
        "with": _variables(side) * driver,
        "build": side.build * build,
        "commit": side.commit * build,
    }
    return ", ".join(f"{word} {_quoted(text)}" for word, text in parts.items() if text)


def _versions(facts: Facts) -> Iterator[str]:
    """What the sides have in common is said once."""
    bad, good = facts.bad, facts.good
    drivers, builds = not facts.same_driver, not good or facts.two_builds
    items = {
        "Where the test fails": _side(bad, driver=drivers, build=builds),
        "Compared with": _side(good, driver=drivers, build=builds) if good else "",
        "Both": _side(bad, driver=not drivers, build=not builds),
        "Processor": facts.processor and _quoted(facts.processor),
    }
    yield _list([f"{name}: {text}" for name, text in items.items() if text])


def _reproduce(facts: Facts) -> Iterator[str]:
    if facts.no_program:
        yield f"There is no standalone program for this case, because {_quoted(facts.no_program)}."
    else:
        yield (
            f"`{PROGRAM}` needs only the Vulkan headers and loader. It exits with 1 if the fault shows, with 0 if not,"
            " and with 2 if it cannot run. Its one argument chooses a device, by number or by a part of its name."
            + " It holds the failing build's shader and the passing build's results, so it should fail on any driver."
            * (facts.same_driver and facts.fault.symptom == "differs")
        )
        yield _block([COMPILE.replace("./", shareable(f"{_variables(facts.bad)} ./").lstrip())], "sh")
    if facts.command:
        yield f"With ports-harness {__version__}, in the folder of this report:"
        yield _block(shareable(facts.command).splitlines(), "sh")


def _shader(facts: Facts) -> Iterator[str]:
    fault, dispatch, interface = facts.fault, facts.fault.dispatch, facts.fault.interface
    constants = [
        f"{each.name or each.id} = {value_text(fault.constants[each.id], each.type.dtype)}"
        for each in interface.constants
        if each.id in fault.constants
    ]
    push = [text for _, text in named_values(bytes.fromhex(dispatch.push), interface.push)]
    inputs = few_inputs(fault, _MOST_INPUTS)
    groups, size = (" x ".join(map(str, each)) for each in (dispatch.groups, interface.local_size))
    items = {
        "Compiled from": dispatch.sources and _quoted(some(dispatch.sources)),
        "Workgroups": dispatch.end != "compiling" and f"{groups}, each of {size} invocations",
        "Specialization constants": constants and _quoted(some(constants, 16)),
        "Push constants": push and _quoted(some(push, 16)),
        "All that is not zero beforehand": inputs and _quoted(", ".join(inputs)),
    }
    yield _list([f"{name}: {text}" for name, text in items.items() if text])
    texts = (
        ("The source, before the module was cut down", shareable_source(facts.source), "glsl"),
        ("The module", shareable_disassembly(fault.disassembly), "text"),
    )
    for summary, lines, language in texts:
        if 0 < len(lines) <= _MOST_LINES:
            yield f"<details><summary>{summary}</summary>\n\n{_block(lines, language)}\n\n</details>"
    if len(texts[1][1]) > _MOST_LINES and not facts.no_program:
        yield f"The module's disassembly is at the top of `{PROGRAM}`."


def _method(facts: Facts) -> Iterator[str]:
    cuts = [f"{each.what} from {each.before:,} to {each.after:,}" for each in facts.cuts if each.after != each.before]
    items = [f"It was cut down by a program while the fault stayed: {', '.join(cuts)}."] * bool(cuts)
    if clean := [name for name, found in facts.checks.items() if not found]:
        items.append(f"These checks of the shader found nothing: {', '.join(map(_quoted, clean))}.")
    for name, found in facts.checks.items():
        if found:
            listed = ", ".join(map(_quoted, found[:_MOST_FINDINGS])) + ", and more" * (len(found) > _MOST_FINDINGS)
            items.append(
                f"**The check {_quoted(name)} has findings**, as in the original. They may be the cause: {listed}."
            )
    items += [f"The check {_quoted(name)} could not run: {_quoted(why)}." for name, why in facts.unchecked.items()]
    if not facts.checks and not facts.unchecked:
        items.append("The shader was not checked for races, accesses out of bounds or other undefined behavior.")
    yield _list([*items, *map(_sentence, facts.notes)])
