# ruff: noqa: F811

import re
import struct
from dataclasses import replace

import numpy as np
import pytest
from markdown_it import MarkdownIt

from harness.report.markdown.bug_report import bug_report
from harness.runs.shrink.standalone.facts import Cut, Facts, Side
from harness.runs.shrink.standalone.precision import loose_operations
from harness.runs.shrink.standalone.privacy import shareable, shareable_source
from tests.support.standalone import Setup, lab  # noqa: F401 (a fixture)

SOURCE = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(constant_id = 0) const int kind = 0;
layout(push_constant) uniform P { int n; float scale; };
layout(binding = 0) buffer Y { float y[]; };
void main() { float x = y[0]; y[kind] = %s; }
"""
PIPE = Side(
    driver="lavapipe",
    device="llvmpipe",
    version="Mesa 25.0.7",
    api_version="1.4.305",
    packages=("mesa-vulkan-drivers 25.0.7-2",),
    build="1.0",
)
SWIFT = Side(
    driver="swiftshader", device="SwiftShader Device", version="5.0.0", packages=("chromium-common 141",), build="1.0"
)


def facts_of(lab, expression):
    made = Setup()
    made.output(0, np.float32([0.5, 1, 2, 3, 4, 5, 6, 7]), relative=1e-5)
    made.outputs[0] = replace(
        made.outputs[0], got=np.float32([0.5, 1 + 2**-13, 2.000001, np.nan, 4, 5, 6, 7]).tobytes()
    )
    module = lab.module(SOURCE % expression)
    fault = made.fault(
        module, push=struct.pack("if", 8, 0.1), constants={0: np.int32(3)}, groups=(2, 1, 1), sources=("src/wave.comp",)
    )
    return Facts(
        fault=fault,
        port="demo/wave",
        test="kernels/wave",
        bad=SWIFT,
        good=PIPE,
        processor="Some CPU",
        source=SOURCE % expression,
        cuts=(Cut("dispatches", 12, 1), Cut("workgroups", 2, 2), Cut("instructions", 2400, 51)),
        checks={"races": (), "bounds": ()},
        command="harness build repro/wave --driver swiftshader",
    )


@pytest.fixture(scope="module")
def facts(lab):
    return facts_of(lab, "sin(x) * scale")


def lacking(text, *parts):
    return [part for part in parts if part not in text]


def test_two_drivers_differ_and_neither_is_blamed(facts):
    text = bug_report(facts)
    assert text.startswith("# `wave.comp` of `wave` gives different results on `swiftshader` and `lavapipe`\n")
    assert not lacking(
        text,
        "That does not show which is wrong",
        "In `y` (float32), 2 of 8 elements differ by more than the tolerance (relative 1e-05).",
        "| 1 | 1.0 | 1.0001221 | 0.000122 (1,024 ULP) |\n| 3 | 3.0 | nan |  |\n",
        "**The difference may be allowed.**",
        "- `sin`: an absolute error of 2^-11 (0.00049) from -pi to pi",
        "driver `lavapipe`, device `llvmpipe`, version `Mesa 25.0.7`, Vulkan `1.4.305`, from `mesa-vulkan-drivers 25.0.7-2`",
        "- Both: build `1.0`\n- Processor: `Some CPU`",
        "cc repro.c -lvulkan -lm && ./a.out",
        "harness build repro/wave --driver swiftshader",
        "- Workgroups: 2 x 1 x 1, each of 4 x 1 x 1 invocations",
        "`kind = 3`",
        "`n = 8, scale = 0.1`",
        "y[kind] = sin(x) * scale;",
        "OpExtInst %float %1 Sin",
        ": dispatches from 12 to 1, instructions from 2,400 to 51.",
        "found nothing: `races`, `bounds`.",
    )


def test_two_builds_have_their_versions_and_the_driver_once(lab):
    sides = {"bad": replace(PIPE, build="1.1", commit="bbb"), "good": replace(PIPE, commit="aaa")}
    text = bug_report(replace(facts_of(lab, "x + scale"), **sides))
    assert not lacking(text, "in two builds\n", ": build `1.1`, commit `bbb`\n", ": build `1.0`, commit `aaa`\n")
    assert text.count("llvmpipe") == 1
    assert "may be allowed" not in text


def test_two_versions_of_one_driver_are_told_apart(facts):
    text = bug_report(replace(facts, bad=replace(PIPE, version="Mesa 26.1")))
    assert "on `lavapipe Mesa 26.1` and `lavapipe Mesa 25.0.7`\n" in text
    assert "The builds differ too" not in text
    text = bug_report(replace(facts, bad=replace(PIPE, packages=("mesa-vulkan-drivers 25.0.7-3",), build="1.1")))
    assert not lacking(text, "on two builds or settings of `lavapipe`\n", "The builds differ too", "25.0.7-3")


def test_a_hang_with_findings_and_no_program(facts):
    fault = replace(facts.fault, symptom="hangs", outputs=(), seconds=20, disassembly="OpNop\n" * 5000)
    found = {"checks": {"races": ("on `partial`",)}, "unchecked": {"bounds": "it timed out"}}
    text = bug_report(replace(facts, fault=fault, good=None, no_program="it is large", source="\n;" * 5000, **found))
    assert not lacking(
        text,
        "hangs on `swiftshader`\n",
        "does not end within 20 s",
        "No driver is known",
        "has findings**",
        "**Suspect the shader first:** it does not pass `races`;",
        "`it timed out`",
        "`it is large`",
    )
    assert lacking(text, "repro.c", "Precision", "found nothing", "OpNop") == [
        "repro.c",
        "Precision",
        "found nothing",
        "OpNop",
    ]
    assert len(text) < 2000


def test_the_variables_of_the_failing_driver_are_in_the_command(facts):
    text = bug_report(replace(facts, bad=replace(PIPE, env={"GALLIVM_PERF": "nopt no_aos"}), good=SWIFT))
    assert "-lm && LP_NATIVE_VECTOR_WIDTH=256 GALLIVM_PERF='nopt no_aos' ./a.out\n" in text


@pytest.mark.parametrize(("held", "told"), [([0, -2.3, 0, 0], ["`y[1] = -2.3`"]), (range(10), []), ([0], [])])
def test_a_few_inputs_are_spelt_out(facts, held, told):
    made = Setup()
    made.buffer(0, np.float32(held))
    text = bug_report(replace(facts, fault=made.fault((facts.fault.module, ""), symptom="crashes")))
    assert re.findall("not zero beforehand: (.*)", text) == told


def test_it_warns_of_subgroups_only_where_the_module_has_them(lab, facts):
    source = SOURCE.replace("EXT_shader_explicit_arithmetic_types", "KHR_shader_subgroup_arithmetic")
    fault = Setup().fault(lab.module(source % "subgroupAdd(x)"), symptom="hangs")
    assert ["size of subgroups" in bug_report(each) for each in (replace(facts, fault=fault), facts)] == [True, False]


def test_it_says_so_if_no_check_ran(facts):
    assert "was not checked" in bug_report(replace(facts, checks={}))


def test_an_element_of_an_image_has_its_place(lab, facts):
    made, got = Setup(), np.zeros((2, 3, 4), np.uint8)
    made.expect(made.image(0, "STORAGE_IMAGE", got, "R8G8B8A8_UNORM", (3, 2, 1)), got)
    got[1, 2, 1] = 255
    fault = made.fault((facts.fault.module, ""))
    fault = replace(fault, outputs=(replace(fault.outputs[0], got=got.tobytes()),))
    assert "| 21 (x 2, y 1, channel 1) | 0.0 | 1.0 | 1 |" in bug_report(replace(facts, fault=fault))


def test_loose_operations_are_those_of_floats_in_their_width(lab):
    def found(expression):
        return loose_operations(lab.module(SOURCE % expression)[0])

    assert found("max(abs(x), n / 3)") == []
    assert found("atan(x) + atan(x, scale)") == ["atan, atan2: 4096 ULP"]
    assert found("atan(float16_t(x))") == ["atan: 4096 ULP; in 16 bits, 5 ULP"]
    assert [each.partition(":")[0] for each in found("pow(vec2(x), vec2(scale)).x / acos(x)")] == [
        "acos",
        "pow",
        "division",
    ]


def test_users_text_stays_text_and_nothing_private_is_left(facts):
    evil = "EVIL` <img src=x> @ann #12 | [a](b)\n# h\n```\n</details> /home/ann/my ports/x.comp https://ann:pw@example.org/?token=abc"
    side = Side(
        driver=evil,
        device=evil,
        version=evil,
        api_version=evil,
        packages=(evil,),
        build=evil,
        commit=evil,
        env={evil: evil},
    )
    outputs = (replace(facts.fault.outputs[0], name=evil),) * 5
    dispatch = replace(facts.fault.dispatch, sources=(evil,))
    fault = replace(
        facts.fault, outputs=outputs, dispatch=dispatch, disassembly='%1 = OpString "/home/ann/x"\n```\nEVIL'
    )
    texts = dict.fromkeys(("port", "test", "processor", "command", "no_program"), evil)
    source = '#include "/home/ann/x.glsl"\n```\n// EVIL, see https://ann:pw@example.org/'
    more = {"checks": {evil: (evil,)}, "unchecked": {evil: evil}, "notes": (evil,), "source": source}
    text = bug_report(replace(facts, fault=fault, bad=side, **texts, **more))
    assert [word for word in ("/home", "my ports", ":pw", "token") if word in text] == []
    tokens = [each for top in MarkdownIt("commonmark").enable("table").parse(text) for each in top.children or [top]]
    marks = ("EVIL", "@ann", "<img", "x.comp")
    assert {each.type for each in tokens if any(mark in each.content for mark in marks)} == {"code_inline", "fence"}


def test_only_absolute_paths_are_shortened():
    assert shareable("/home/ann/a.comp:3, '/srv/b c/d' and ~/e/f") == "a.comp:3, 'd' and f"
    for kept in ("src/a/b.comp", "../a/b", "https://example.org/a/b", "a / b / c", "suite/test[1/2]"):
        assert shareable(kept) == kept
    assert shareable_source("x = a /b/c; // see /tmp/x/y") == ["x = a /b/c; // see y"]
