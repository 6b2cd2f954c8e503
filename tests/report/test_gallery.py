"""The report's pictures, in a browser. What is asserted of an image is read from the screen."""

import io
import shutil

from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect

from harness.runs.catalog import write_run
from harness.store.files import write_json
from harness.store.picture_record import Picture
from harness.store.records import RunRecord, SpirvRecord
from tests.support.results import manifest, port_record, result
from tests.support.tree import write

EVIL = "</script><img src=x onerror=\"document.title='owned'\">"
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def png(size, *pixels):
    image, file = Image.new("RGBA", size, pixels[0]), io.BytesIO()
    image.putdata([(*pixel, 255)[:4] for pixel in pixels])
    image.save(file, "PNG")
    return file.getvalue()


FILES = {
    "red": png((2, 2), RED),
    "green": png((2, 2), GREEN),
    "halves": png((2, 1), BLUE, WHITE),
    "clear": png((2, 2), (0, 0, 0, 0)),
    "wide": png((4, 1), GREEN),
    "text": b"<html>no picture",
}


def shown(name, verdict, expected=None, got=None, difference=None):
    files = {"expected": expected, "got": got, "difference": difference}
    paths = {role: f"pictures/{file}.png" for role, file in files.items() if file}
    picture = Picture(name="frame-1", verdict=verdict, golden=f"{name}.png", message=EVIL, **paths)
    return result(name, "Pass" if picture.matches else "Fail", pictures=(picture,), shaders=("a.comp", "b.comp"))


def make_run(logs, name, tests, modules):
    port = port_record(*tests, red=len(tests) > 1, spirv=SpirvRecord(modules=2, manifest="modules.json"))
    write_run(logs / name, RunRecord(outcome="fail" if port.failure else "pass", id=name, ports=(port,)))
    write(logs / name, {f"pictures/{file}.png": data for file, data in FILES.items()})
    write(logs / name, {"tree/recipes/demo/a/fine299.png": FILES["green"]})
    write_json(logs / name / "modules.json", modules)


def colours(stage, *places):
    """At shares of its width and height."""
    for image in stage.locator("img").all():
        image.scroll_into_view_if_needed()
        image.evaluate("image => image.decode()")
    screen = Image.open(io.BytesIO(stage.screenshot())).convert("RGB")
    return [screen.getpixel((int(x * screen.width), int(y * screen.height))) for x, y in places]


def test_the_pictures_in_a_browser(plain_tree, tmp_path, page):
    logs, modules = plain_tree.path / "logs", manifest("a", "b")
    make_run(logs, "1", [shown("wrong", "same")], modules)
    tests = [
        *(shown(f"fine{number}", "same") for number in range(3000)),
        shown("fresh", "new", got="green"),
        shown("absent", "missing", "red"),
        shown("wrong", "different", "red", "green", "halves"),
        shown("transparent", "different", "red", "clear", "halves"),
        shown("resized", "different", "red", "wide"),
        shown("damaged", "different", "text", "../../1/pictures/red", "gone"),
    ]
    kept, edited = modules.modules
    make_run(logs, "2", tests, replace(modules, modules=(kept, replace(edited, sha256="other"))))
    for _ in range(2):  # the second replaces the first
        plain_tree.run("report", "2", "-o", tmp_path / "site")
    shutil.rmtree(logs)
    assert len(list((tmp_path / "site/pictures").iterdir())) == len(FILES) - 1
    page.goto((tmp_path / "site/index.html").as_uri())
    cards = page.locator(".picture")
    expect(cards).to_have_count(6)
    wrong, transparent, resized, damaged, absent, fresh = cards.all()

    expect(wrong).to_contain_text(EVIL)
    expect(wrong.locator(".shaders")).to_contain_text("b.comp (changed since the run before), a.comp")
    assert colours(wrong.locator(".expected .stage"), (0.5, 0.5)) == [RED]
    assert colours(wrong.locator(".got .stage"), (0.5, 0.5)) == [GREEN]
    assert colours(wrong.locator(".difference .stage"), (0.48, 0.2), (0.52, 0.2)) == [BLUE, WHITE]
    both, across = wrong.locator(".slider .stage"), [(0.1, 0.5), (0.4, 0.5), (0.9, 0.5)]
    assert colours(both, *across) == [RED, RED, GREEN]
    wrong.get_by_role("slider").press("End")
    assert colours(both, *across) == [RED, RED, RED]
    both.click(position={"x": both.bounding_box()["width"] / 4, "y": 9})
    assert colours(both, *across) == [RED, GREEN, GREEN]

    assert colours(transparent.locator(".slider .stage"), (0.9, 0.5))[0] in [(153,) * 3, (204,) * 3]
    left, beside, below = colours(resized.locator(".slider .stage"), (0.4, 0.9), (0.9, 0.2), (0.9, 0.9))
    assert (left, beside) == (RED, GREEN)
    assert below not in (RED, GREEN)
    expect(resized.locator(".difference")).to_contain_text("The sizes differ")
    expect(damaged.get_by_text("The run's folder lacks this file")).to_have_count(3)
    expect(absent.locator(".got")).to_contain_text("did not make it")
    expect(fresh.locator(".expected")).to_contain_text("no golden image")
    expect(page.get_by_role("slider")).to_have_count(3)

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_label("Filter pictures by verdict").select_option("same")
    expect(page.locator("#gallery")).to_contain_text("10 shown of 3000")
    page.get_by_label("Filter pictures by name or shader").fill("fine299 b.comp")
    page.locator("#gallery").get_by_role("button", name="Show more").click()
    expect(cards).to_have_count(11)
    assert colours(cards.first.locator(".got .stage"), (0.5, 0.5)) == [GREEN]
    assert page.title() != "owned"
