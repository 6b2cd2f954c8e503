"""The camera and the displays, with real drivers."""

from pathlib import Path

import numpy as np

from harness.suites.pictures import pixels
from tests.support.tree import TOOLS

PRESENTER = {
    "src/presenter.c": Path(__file__).with_name("presenter.c").read_text(),
    "src/work.comp": "#version 450\nlayout(local_size_x = 1) in;\nshared int s;\nvoid main() { s = 1; }\n",
}
BUILD = """
spirv: {shaders: [{sources: "*.comp"}]}
build: {script: cc -o presenter presenter.c -lvulkan}
stage: {script: 'install -D presenter "$DESTDIR$PREFIX/bin/presenter"'}
"""
# 37 and 44 are RGBA and BGRA in 8 bits, 64 has 10 bits, 97 half floats and 109 floats.
SUITES = """
tests:
  - name: stopped
    vulkan: required
    checks: [sync, races, uninitialized, bounds]
    script: presenter 44 2 0; presenter 44 1 0
    pictures: {frames: [4, 2], stop: true}
  - name: short
    vulkan: required
    drivers: {swiftshader: one driver shows it}
    script: presenter 44 1 2
    pictures: {frames: [1, 3], stop: true}
  - name: some
    vulkan: required
    drivers: {swiftshader: one driver shows it}
    list: printf '%s\\n' ended whole
    script: presenter 44 1 2 | grep -c done | grep -qx $([ $1 = whole ] && echo 1 || echo 0)
    pictures: {frames: [1], stop: true, tests: [ended]}
  - name: formats
    vulkan: required
    no_validation: a headless surface does not list these formats
    drivers: {swiftshader: one driver shows it}
    list: printf '%s\\n' 37 64 97 109
    batch: 4
    script: for f; do echo "harness:" start $f; presenter $f 1 1; echo "harness:" Pass $f; done
    pictures: {frames: [1]}
"""


def colour_of(path):
    """The size of a picture that has one colour, and that colour."""
    image = pixels.read(path)
    (colour,) = np.unique(image.reshape(-1, 4), axis=0)
    return image.shape[1], image.shape[0], *colour.tolist()


def test_the_camera_takes_the_chosen_frames_unseen_and_the_stopper_leaves_the_proof(tree):
    folder = tree.add("demo/a", TOOLS, BUILD, SUITES, files=PRESENTER)
    result = tree.build("demo/a", "--update-baseline", code=1)
    goldens = folder / "baselines/pictures"
    assert {path.relative_to(goldens).as_posix(): colour_of(path) for path in goldens.rglob("*.png")} == {
        "all/stopped/stopped/frame-2.png": (16, 8, 64, 0, 64, 255),
        "all/stopped/stopped/frame-2-2.png": (16, 8, 64, 255, 64, 255),
        "all/stopped/stopped/frame-2-3.png": (16, 8, 64, 0, 64, 255),
        "all/stopped/stopped/frame-4.png": (24, 8, 128, 0, 64, 255),
        "all/stopped/stopped/frame-4-2.png": (24, 8, 128, 255, 64, 255),
        "all/stopped/stopped/frame-4-3.png": (24, 8, 128, 0, 64, 255),
        "all/some/ended/frame-1.png": (16, 8, 32, 0, 64, 255),
        "all/formats/37/frame-1.png": (16, 8, 32, 0, 64, 255),
        "all/formats/64/frame-1.png": (16, 8, round(128 / 1023 * 65535), 0, round(256 / 1023 * 65535), 65535),
        "all/formats/97/frame-1.png": (16, 8, 8192, 0, 16384, 65535),
    }
    stopped = [test for test in result.port()["tests"] if test["name"] == "stopped"]
    assert [(t["status"], t["dispatches"], t["findings"], t["unchecked"]) for t in stopped] == [("Pass", 8, [], [])] * 2
    assert {name for name, status in result.statuses().items() if status != "Pass"} == {"short", "109"}
    assert "picture frame-3: no program of the test presented as many as 3 frames" in result.test("short")["message"]
    assert "work.comp" in result.test("short")["message"]
    assert "VkFormat 109" in result.test("109")["message"]
    assert not list(folder.glob("baselines/*-fails.txt"))


DISPLAYS = """
tests:
  - name: x11
    vulkan: required
    display: x11
    depends: [vulkan-tools]
    script: vkcube --wsi xcb
    pictures: {frames: [3], stop: true, flip: 0.15}
  - name: wayland
    vulkan: required
    display: wayland
    script: vkcube --wsi wayland --c 5
    pictures: {frames: [3], flip: 0.15}
  - name: apart
    display: x11
    list: test -S /tmp/.X11-unix/X${DISPLAY#:} && printf '%s\\n' a b
    script: echo $DISPLAY > /tmp/$1; until [ -s /tmp/a -a -s /tmp/b ]; do sleep 0.1; done; ! cmp /tmp/a /tmp/b
  - name: plain
    display: wayland
    script: test -S "$WAYLAND_DISPLAY"
  - name: no-surface
    vulkan: required
    display: wayland
    drivers: {lavapipe: one driver shows it}
    env: {VK_DRIVER_FILES: /nonexistent}
    script: vkcube
"""


def test_an_unchanged_program_draws_the_same_on_both_displays(tree):
    folder = tree.add("demo/a", DISPLAYS)
    result = tree.build("demo/a", "--update-baseline", "-j2", code=1)
    assert {test["status"] for test in result.port()["tests"]} == {"Pass"}, result
    assert result.statuses().keys() == {"x11", "wayland", "a", "b", "plain"}
    (error,) = [suite["error"] for suite in result.port()["suites"] if suite["error"]]
    assert "swiftshader cannot present on wayland: it has no VK_KHR_wayland_surface" in error
    wayland, x11 = sorted(folder.glob("baselines/pictures/**/*.png"))
    assert x11 == folder / "baselines/pictures/all/x11/x11/frame-3.png"
    assert x11.read_bytes() == wayland.read_bytes()
    cube = pixels.read(x11)
    assert cube.shape == (500, 500, 4)
    assert cube[0, 0].tolist() == [51, 51, 51, 255] != cube[250, 250].tolist()

    again = tree.build("demo/a", "-k", "x11/")
    assert [test["pictures"][0]["verdict"] for test in again.port()["tests"]] == ["same", "close"]
    tree.run("shell", "demo/a", "--suite", "x11", "-c", "vkcube --wsi xcb --c 2")
