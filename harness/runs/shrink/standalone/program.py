"""Puts the program together: the case's data, the parts of `c/` that it needs, and its statements."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.guest.module.errors import BadModule
from harness.guest.protocol.capture import BufferRange, ImageView
from harness.runs.shrink.standalone.arrays import array
from harness.runs.shrink.standalone.buffers import Place, add_buffers, buffer_binding, relocations
from harness.runs.shrink.standalone.c_text import comment, enumerant, string, structure, without_unused, wrapped
from harness.runs.shrink.standalone.draft import Draft
from harness.runs.shrink.standalone.elements import reading_of
from harness.runs.shrink.standalone.fault import CannotWrite, Fault, Output
from harness.runs.shrink.standalone.images import View, add_images, image_binding
from harness.runs.shrink.standalone.needs import Needs
from harness.runs.shrink.standalone.pipeline import dispatch_statements, set_statements, whole_descriptors
from harness.runs.shrink.standalone.privacy import shareable, shareable_disassembly

__all__ = ["COMPILE", "PROGRAM", "CannotWrite", "program_text"]

PROGRAM = "repro.c"
COMPILE = f"cc {PROGRAM} -lvulkan -lm && ./a.out"
_PARTS = Path(__file__).with_name("c")
_WHEN = {"differs": "a result differs", "crashes": "the driver crashes", "hangs": "the dispatch hangs"}


def program_text(fault: Fault, title: str = "") -> str:
    """The C source. It exits with 1 if the fault shows, 0 if not, and 2 if it cannot run on the device.

    `title` is a line for its first comment, such as `facts.title` gives.
    """
    if fault.dispatch.problems:
        raise CannotWrite(fault.dispatch.problems[0])
    if fault.symptom == "differs" and not fault.outputs:
        raise CannotWrite("no output is known that shows the difference")
    try:
        fault = replace(fault, dispatch=replace(fault.dispatch, descriptors=whole_descriptors(fault)))
        draft = Draft(fault, Needs(fault))
    except BadModule as error:
        raise CannotWrite(f"the module cannot be used: {error}") from None
    watched = fault.symptom != "differs"
    body = "\n".join(line for statement in _statements(draft, watched) for line in wrapped(statement))
    start = "watch(run, wanted)" if watched else "run(wanted)"
    code = f"static int run(const char *wanted)\n{{\n{body}\n}}\n\n" + _part("main").replace("run(wanted)", start)
    names = ["device", "buffers", "images", "pipeline", *["compare"] * bool(fault.outputs), *["watch"] * watched]
    parts = [
        "\n".join(map(comment, _introduction(fault, title))),
        _part("head") + _part("posix") * watched,
        _heading("The case"),
        "\n".join([*map(comment, shareable_disassembly(fault.disassembly)), _module_array(fault.module)]),
        *draft.arrays,
        _heading("Plain Vulkan"),
        without_unused("\n".join(map(_part, names)), code),
        _heading("What happens"),
        code,
    ]
    return "\n\n".join(part.strip("\n") for part in parts) + "\n"


def _part(name: str) -> str:
    return (_PARTS / f"{name}.c").read_text(encoding="utf-8")


def _heading(text: str) -> str:
    return comment(f"---- {text} ".ljust(117, "-"))


def _module_array(code: bytes) -> str:
    return array("spirv", code).replace("static", "static const", 1)


def _introduction(fault: Fault, title: str) -> Iterator[str]:
    yield from (shareable(title), "") if title else ()
    yield f"    {COMPILE} [a device's number, or a part of its name]"
    yield ""
    yield f"It exits with 1 if {_WHEN[fault.symptom]}, with 0 if not, and with 2 if it cannot run on the device."
    yield "The shader and its data come first. `run`, at the end, has all that is done with them."


def _statements(draft: Draft, watched: bool) -> Iterator[str]:
    """The device's needs are known only once all the rest is written."""
    fault = draft.fault
    places, views = add_buffers(draft), add_images(draft)
    bindings = list(set_statements(draft))
    for each in fault.dispatch.descriptors:
        where = f"{each.set}, {each.binding}, {each.element}, {enumerant('DESCRIPTOR_TYPE', each.type)}"
        if each.buffer:
            bindings.append(buffer_binding(draft, where, each, each.buffer, places[each.buffer]))
        else:
            bindings.append(image_binding(draft, where, each, views))
    work = [f"arm({max(1, round(fault.seconds))});"] * watched + list(dispatch_statements(draft))
    comparisons = [line for output in fault.outputs for line in _comparisons(draft, output, places, views)]
    if comparisons:
        end = [
            "int differs = 0;",
            *comparisons,
            'puts(differs ? "The fault shows." : "The fault does not show.");',
            "return differs;",
        ]
    else:
        end = ['puts("It ran to the end, so the fault does not show.");', "return 0;"]
    filling = [*draft.creations, *relocations(draft, places), *draft.uploads]
    for paragraph in filter(None, (list(draft.needs.statements()), filling, bindings, work)):
        yield from (*paragraph, "")
    yield from end


def _comparisons(
    draft: Draft, output: Output, places: Mapping[BufferRange, Place], views: Mapping[ImageView, View]
) -> Iterator[str]:
    """Of an image only the first level, since a shader can write to no other."""
    if output.of not in places and output.of not in views:
        raise CannotWrite("the module does not declare the output that differs")
    if isinstance(output.of, BufferRange):
        size = output.of.size
        got = f"read_buffer({places[output.of].buffer}, {places[output.of].offset}, {size})"
    else:
        part, _, size = views[output.of].levels[0]
        got = f"read_image({part}, {size})"
    reading, name, expected = reading_of(output), output.name or draft.fault.name_of(output.of), output.expected[:size]
    members = structure(
        "Output",
        name=string(name),
        read=f"as_{reading.reader}",
        expected=draft.add_array(draft.names.stem(f"expected {name}"), expected, partial(array, dtype=reading.stored)),
        count=len(reading.values(expected)),
        digits=reading.digits,
        absolute=reading.absolute,
        relative=reading.relative,
        ulps=reading.ulps,
        epsilon=reading.ulps and reading.epsilon,
        least_gap=reading.ulps and reading.least_gap,
    )
    yield f"differs |= compare({got}, {members});"
