"""The witness's count of dispatches beside the shader's own, and its silence towards the layers below it."""

from pathlib import Path

from tests.support.tree import TOOLS, TOP

FILES = {
    "src/witnessed.c": Path(__file__).with_name("witnessed.c").read_text(),
    "src/gpu.h": (TOP / "corpus/recipes/bugs/support/src/gpu.h").read_text(),
    "src/count.comp": "#version 450\nlayout(binding = 0) buffer B { uint runs; };\nvoid main() { runs += 1; }\n",
}
BUILD = """
spirv: {shaders: [{sources: count.comp}]}
build: {script: cc -Wall -Werror -o witnessed witnessed.c -lvulkan}
stage: {script: 'install -D witnessed "$DESTDIR$PREFIX/bin/witnessed"'}
"""
COUNTS = {
    "chained_usage": 2,
    "many_devices": 12,
    "polled_semaphore": 1,
    "polled_event": 1,
    "one_wait": 15,
    "changing_arguments": 2,
    "narrow_barriers": 1,
    "conditions": 7,
    "own_binary": 1,
    "stored_binary": 1,
}


def by_name(result, suite):
    return {test["name"]: test for test in result.port()["tests"] if test["suite"] == suite}


def test_the_witness_counts_what_ran_and_no_layer_sees_its_own_commands(tree):
    suites = """
    tests:
      - {name: all, vulkan: required, list: witnessed, script: witnessed $1, env: {VK_LAYER_VALIDATE_SYNC: 1}}
      - name: helped
        vulkan: required
        list: echo own_binary; echo stored_binary
        script: witnessed $1
        helpers: {other.comp: []}
      - name: sync
        vulkan: required
        list: printf '%s\\n' narrow_barriers missing_barrier conditions changing_arguments
        script: witnessed $1
        checks: [sync]
    """
    tree.add("demo/a", TOOLS, BUILD, suites, files=FILES)
    result = tree.build("demo/a", "--driver=lavapipe", code=1)
    tests = by_name(result, "all")
    passed = {name: (t["dispatches"], t["message"]) for name, t in tests.items() if t["status"] == "Pass"}
    assert passed == {name: (number, f"ran {number}") for name, number in COUNTS.items()}
    assert {name for name in passed if tests[name]["shaders"] != ["count.comp"]} == {"stored_binary"}
    for test, status, words in (
        (tests["missing_barrier"], "Fail", "SYNC-HAZARD-READ-AFTER-WRITE"),
        (tests["missing_usage"], "Fail", "VUID-vkCmdCopyBuffer-srcBuffer-00118"),
        (tests["discarded"], "NoDispatch", "ran 0"),
        (tests["generated"], "NoDispatch", "device-generated commands"),
        (by_name(result, "helped")["own_binary"], "Pass", "ran 1"),
        (by_name(result, "helped")["stored_binary"], "NoDispatch", "came without SPIR-V"),
    ):
        assert (test["status"], words in test["message"]) == (status, True), test
    checked = {name: (t["status"], {f["check"] for f in t["findings"]}) for name, t in by_name(result, "sync").items()}
    assert checked.pop("missing_barrier") == ("Fail", {"sync"})
    assert list(checked.values()) == [("Pass", set())] * 3
