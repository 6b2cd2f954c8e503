"""The exact bytes that a capture holds, for each way to bind and to submit."""

import struct

import pytest

from harness.guest.protocol.capture import Constant, Sampler
from tests.shrink.capturing import EVERYWHERE, ON_LAVAPIPE, build_submits, capture, change, words


def run_of(first, count):
    return list(range(first, first + count))


def outputs(captured, dispatches):
    """What each dispatch of add.comp left in y."""
    return [words(captured, each.descriptors[1].buffer.after) for each in dispatches]


def check_plain(captured, first, second):
    assert (first.sources, first.entry, first.groups, first.robust) == (("add.comp",), "main", (1, 1, 1), True)
    assert first.constants == (Constant(2, "00000000"), Constant(7, "03000000"))
    assert [struct.unpack("2I", bytes.fromhex(each.push)) for each in (first, second)] == [(1000, 0), (1000, 20000)]
    x, y = (each.buffer for each in first.descriptors)
    assert (x.offset, x.size, y.memory, y.offset, y.size) == (256, 16, x.memory, 512, 16)
    assert change(captured, x) == (run_of(64, 4),) * 2
    middle = [128 + i + 3 * (64 + i) + 1000 for i in range(4)]
    assert change(captured, y) == (run_of(128, 4), middle)
    assert change(captured, second.descriptors[0].buffer) == ([2] * 4,) * 2
    assert change(captured, second.descriptors[1].buffer) == (middle, [value + 21006 for value in middle])


def check_sets(captured, dispatch):
    found = {
        (each.set, each.binding, each.element, each.type): change(captured, each.buffer)
        for each in dispatch.descriptors
    }
    assert found == {
        (0, 0, 0, "UNIFORM_BUFFER"): ([0, 70000],) * 2,
        (0, 1, 0, "UNIFORM_BUFFER"): ([64],) * 2,
        (1, 1, 0, "UNIFORM_BUFFER"): ([960, 961],) * 2,
        (1, 3, 0, "STORAGE_BUFFER"): ([320],) * 2,
        (1, 3, 1, "STORAGE_BUFFER"): ([640],) * 2,
        (1, 4, 0, "STORAGE_BUFFER"): ([192], [70000 + 64 + 960 + 320 + 640]),
    }
    inline, *others = (each.buffer.memory for each in dispatch.descriptors)
    assert (len(set(others)), inline in others, dispatch.robust) == (1, False, False)


def check_indirect(captured, *dispatches):
    commands = [(each.indirect, each.base, each.groups) for each in dispatches[1:]]
    assert commands == [(True, (0, 0, 0), (2, 1, 1)), (False, (2, 0, 0), (1, 1, 1))]
    assert outputs(captured, dispatches) == [[10, 2, 1, 1], run_of(0, 8) + [0] * 4, run_of(0, 12)]
    first, second = (each.buffer.memory for each in dispatches[0].descriptors)
    assert first != second


def check_repeated(captured, *dispatches):
    assert [left[:2] for left in outputs(captured, dispatches)] == [[1, 1], [2, 2], [3, 3], [4, 4], [104, 5], [204, 6]]
    assert [words(captured, each.descriptors[0].buffer.before)[0] for each in dispatches] == [1, 1, 1, 1, 100, 100]


def check_images(captured, dispatch):
    target, layers, cube, plain, volume, texels, stored = dispatch.descriptors
    views = [each.image for each in (target, layers, cube, volume)]
    assert [(v.type, v.extent, v.first_level, v.levels, v.first_layer, v.layers, v.swizzle) for v in views] == [
        ("2D", (5, 3, 1), 0, 1, 0, 1, "rgba"),
        ("2D_ARRAY", (3, 2, 1), 1, 2, 1, 2, "rrba"),
        ("CUBE", (2, 2, 1), 0, 2, 0, 6, "rgba"),
        ("3D", (3, 2, 4), 0, 2, 0, 1, "rgba"),
    ]
    assert {each.format for each in (*views, texels.buffer, stored.buffer)} == {"R32_UINT"}
    assert len({view.image for view in views}) == 4
    assert change(captured, target.image) == (run_of(1000, 15), [*run_of(1000, 11), 3, *run_of(1012, 3)])
    assert change(captured, layers.image) == (run_of(2078, 12) + run_of(2091, 2),) * 2
    assert change(captured, cube.image) == (run_of(3000, 30),) * 2
    assert change(captured, volume.image) == (run_of(4000, 26),) * 2
    assert change(captured, texels.buffer) == ([0, 1],) * 2
    assert change(captured, stored.buffer) == ([64, 65, 66], [4010 + 1, 3000, 66])
    nearest = dict.fromkeys(("mag_filter", "min_filter", "mipmap"), "NEAREST")
    fixed = Sampler(**nearest, address=("REPEAT", "CLAMP_TO_BORDER", "REPEAT"), border="INT_OPAQUE_WHITE", max_lod=1.5)
    assert (layers.sampler, volume.sampler, cube.sampler) == (fixed, fixed, None)
    assert plain.sampler == Sampler(**nearest, address=("REPEAT",) * 3, border="FLOAT_TRANSPARENT_BLACK")
    assert [each.type for each in dispatch.descriptors[:4]] == [
        "STORAGE_IMAGE",
        "COMBINED_IMAGE_SAMPLER",
        "SAMPLED_IMAGE",
        "SAMPLER",
    ]


def check_compressed(captured, dispatch):
    assert dispatch.problems == ("it binds an image with a compressed, stencil or YCbCr format, which is not captured",)
    assert [(each.binding, words(captured, each.buffer.before)) for each in dispatch.descriptors] == [(1, run_of(0, 4))]


def check_addresses(captured, dispatch):
    (buffer,) = dispatch.addressed
    assert change(captured, buffer) == ([10, 11, 12], [10, 16, 12])
    assert struct.unpack("Q", bytes.fromhex(dispatch.push)) == (buffer.address + 4,)


def check_pushed(captured, *dispatches):
    assert [words(captured, each.descriptors[0].buffer.before) for each in dispatches] == [
        run_of(10, 4),
        run_of(500, 4),
    ]
    assert outputs(captured, dispatches) == [[10, 12, 14, 16], [510, 513, 516, 519]]


def check_object(captured, dispatch):
    assert (dispatch.groups, dispatch.subgroup_size) == ((2, 1, 1), captured.driver.subgroup_size)
    assert change(captured, dispatch.descriptors[1].buffer) == ([0] * 8, run_of(1, 8))


def check_descriptor_buffer(captured, dispatch):
    assert dispatch.problems == ("it uses descriptor buffers, which are not captured",)


def check_scenes(captured, scenes):
    """Each scene was a process."""
    assert (captured.test.status, captured.capture.omitted) == ("Pass", ()), captured.test.message
    dispatches = captured.capture.dispatches
    assert [each.process for each in dispatches] == sorted(each.process for each in dispatches)
    for number, scene in enumerate(scenes):
        own = [each for each in dispatches if each.process == number]
        globals()[f"check_{scene}"](captured, *own)
        assert {each.end for each in own} == {"finished"}
        assert scene in ("compressed", "descriptor_buffer") or not any(each.problems for each in own)


def suite_of(scenes):
    return {"script": f"for scene in {' '.join(scenes)}; do submits $scene; done"}


SUITES = {"common": suite_of(EVERYWHERE), "all": suite_of(ON_LAVAPIPE), "one": {"script": "submits plain"}}


def test_a_capture_holds_the_exact_bytes_of_every_dispatch(tree):
    result = build_submits(tree, SUITES, "-k", "one/one")
    check_scenes(capture(tree, result, "all/all"), ON_LAVAPIPE)
    check_scenes(capture(tree, result, "common/common", "swiftshader"), EVERYWHERE)


@pytest.mark.long
def test_the_same_holds_on_the_next_lavapipe(tree, engine):
    result = build_submits(tree, SUITES, "-k", "one/one")
    check_scenes(capture(tree, result, "all/all", "lavapipe-next"), ON_LAVAPIPE)
