"""This builds the real vkcube, in the user's own cache."""

import shutil

import pytest
from playwright.sync_api import expect

from harness.store.cache import default_folder
from tests.report.conftest import page  # noqa: F401
from tests.support.tree import TOP, Tree, write

pytestmark = pytest.mark.long

ORIGIN = "graphics/vulkan-tools"
SWAP = """--- cube/cube.frag.orig
+++ cube/cube.frag
@@ -36,3 +36,3 @@
    float light = max(0.0, dot(lightDir, normal));
-   uFragColor = light * texture(tex, texcoord.xy);
+   uFragColor = light * texture(tex, texcoord.xy).bgra;
 }
"""


def test_a_one_line_patch_to_the_fragment_shader_is_caught_shown_and_named(tmp_path, page):  # noqa: F811
    for part in ("recipes", "patches"):
        shutil.copytree(TOP / part / ORIGIN, tmp_path / part / ORIGIN)
    tree = Tree(tmp_path, {"HARNESS_CACHE": str(default_folder())})
    both = ["lavapipe", "swiftshader"]
    covered = {shader["source"]: shader["dispatched"] for shader in tree.build(ORIGIN).port()["coverage"]}
    assert covered == {"cube/cube.frag": both, "cube/cube.vert": both}

    write(tmp_path / "patches" / ORIGIN, {"patch-cube_cube.frag": SWAP})
    port = tree.build(ORIGIN, code=1).port()
    failed = {(test["suite"], test["name"], test["driver"]) for test in port["tests"] if test["status"] != "Pass"}
    assert failed == {(s, name, d) for s in ("x11", "wayland") for name in ("vkcube", "vkcubepp") for d in both}
    assert port["failure"]["kind"] == "wrong-picture"

    tree.run("report")
    page.goto((tmp_path / "logs/latest/report/index.html").as_uri())
    card = page.locator(".picture.wrong").first
    expect(card.locator(".shaders")).to_contain_text("cube/cube.frag (changed since the run before), cube/cube.vert")
    images = [card.locator(f".{role} img") for role in ("expected", "got", "difference")]
    for image in images:
        image.scroll_into_view_if_needed()
        expect(image).to_have_js_property("naturalWidth", 96)
    assert len({image.screenshot() for image in images}) == 3
    expect(card.get_by_role("slider")).to_be_visible()
