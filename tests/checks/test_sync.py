"""The check `sync` on real drivers. The corpus has its everyday bugs."""

from pathlib import Path

from tests.support.tree import TOOLS, TOP

SUPPORT = TOP / "corpus/recipes/bugs/support/src"
FILES = {
    **{f"src/{path.name}": path.read_text() for path in Path(__file__).with_name("sync_port").iterdir()},
    **{f"src/corpus/{name}": (SUPPORT / name).read_text() for name in ("gpu.h", "cases.h")},
}
RECIPE = """
    spirv: {shaders: [{sources: ["*.comp", "*.vert"]}]}
    build:
      script: for name in barriers hosts images queues; do cc -Wall -Werror -I. -o $name $name.c -lvulkan; done
    stage: {script: install -D -t "$DESTDIR$PREFIX/libexec" barriers hosts images queues}
    tests:
""" + "".join(
    f"""      - name: {name}
        vulkan: required
        checks: [races, uninitialized, bounds, undefined, sync]
        list: $PREFIX/libexec/{name}
        script: $PREFIX/libexec/{name} "$@"
        batch: 30
"""
    for name in ("barriers", "hosts", "images", "queues")
)
RECIPE += "        no_validation: only older versions of Vulkan let the host set an event that the device waits for\n"
READ, WRITE, NOWHERE = ("add.comp", 8, "source"), ("add.comp", 9, "target"), (None, None, None)
PAINT, SAMPLE = ("paint.comp", 8, "canvas"), ("look.comp", 7, "picture")
OTHER_CHECKS = {"one-texel": "races", "blank-half": "uninitialized"}
UNORDERED = "an earlier vkCmdDispatch (target at add.comp:9) wrote at byte 0 of the memory, and no barrier makes"
EARLY = "before it has waited"
BUGS = {
    "chain": (READ, UNORDERED),
    "no-access-masks": (READ, "source access mask"),
    "second-form": (READ, "destination access mask"),
    "aliases": (NOWHERE, "vkCmdFillBuffer overwrites what an earlier vkCmdUpdateBuffer wrote"),
    "long-pool": (NOWHERE, "at byte 18004 "),
    "row-gaps": (NOWHERE, "vkCmdCopyImageToBuffer wrote at byte 32 "),
    "cleared-image": (NOWHERE, "vkCmdCopyImageToBuffer reads VkImage, which was previously written by vkCmdClear"),
    "copied-vertices": (NOWHERE, "vkCmdDraw reads vertex VkBuffer, which was previously written by vkCmdCopyBuffer"),
    "painted-image": (SAMPLE, "an earlier vkCmdDispatch (canvas at paint.comp:8) wrote in the image"),
    "overlapping-tiles": (PAINT, "overwrites"),
    "uploaded-image": (SAMPLE, "destination access mask"),
    "one-texel": (PAINT, "with no barrier between"),
    "blank-half": (SAMPLE, "where nothing has written it"),
    "shared-page": (WRITE, f"at byte 256 of the memory, {EARLY}"),
    "early-write": (WRITE, "the host overwrites"),
    "older-fence": (WRITE, EARLY),
    "system-calls": (READ, "at byte 5243132 of the memory, which is not coherent, with no vkFlush"),
    "unfollowed-write": (NOWHERE, "vkCmdCopyBuffer reads what the host wrote at byte 0 "),
    "short-invalidate": (WRITE, "at byte 256 of the memory, which is not coherent, with no vkInvalidate"),
    "early-invalidate": (WRITE, "no vkInvalidate"),
    "own-words": (WRITE, "no vkInvalidate"),
    "own-handlers": (WRITE, EARLY),
    "real-fault": (WRITE, EARLY),
    "second-use": (READ, "no vkFlush"),
    "late-signal": (READ, UNORDERED),
    "early-value": (WRITE, EARLY),
    "wait-stage": (READ, UNORDERED),
    "late-event": (READ, UNORDERED),
    "early-event": (READ, UNORDERED),
    "repeated": (WRITE, "overwrites what an earlier vkCmdDispatch"),
    "threads": (READ, "no vkFlush"),
}


def test_each_fault_is_named_once_and_its_twin_runs_undisturbed(tree):
    tree.add("demo/sync", TOOLS, RECIPE, files=FILES)
    result = tree.build("demo/sync", "--driver", "lavapipe", "--driver", "swiftshader", code=1)
    tests = {(test["name"], test["driver"]): test for test in result.port()["tests"]}
    assert len(tests) == 4 * len(BUGS)
    for driver in ("lavapipe", "swiftshader"):
        for name, (place, words) in BUGS.items():
            bug, twin = tests[f"{name}-bug", driver], tests[f"{name}-twin", driver]
            assert (twin["status"], twin["findings"]) == ("Pass", []), (name, driver, twin["message"])
            found = [(each["check"], each["file"], each["line"], each["variable"]) for each in bug["findings"]]
            assert found == [(OTHER_CHECKS.get(name, "sync"), *place)], (name, driver, bug["message"])
            assert words in bug["findings"][0]["message"], (name, driver)
            assert (bug["status"], bug["unchecked"]) == ("Fail", [])
