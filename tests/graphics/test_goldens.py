"""Image files and their goldens, from the first run to an update."""

import pytest
from PIL import Image

from harness.guest.display.running import display
from harness.guest.display.servers import SERVERS, Server
from harness.guest.protocol.wire import Refusal
from harness.store import records
from harness.store.picture_record import Picture
from harness.suites.baselines.read import baseline_of
from harness.suites.pictures.goldens import safe
from tests.support.tree import write

# paint FILE GREY writes a picture of two pixels.
PAINT = 'mkdir -p "$(dirname "$1")"; echo "P2 2 1 255 0 $2" > "$1"\n'
ODD = "../a b/[ü]"
SUITES = f"""
tests:
  - name: listed
    vulkan: none
    list: cat $TESTSDIR/names
    batch: 9
    script: for name; do echo "harness:" start $name; sh $TESTSDIR/case.sh "$name"; echo "harness:" Pass $name; done
    pictures: {{files: [out/*.pgm], tests: [one, two, "{ODD}", varies, broken, idle, garbage]}}
  - name: parsed
    vulkan: none
    script: for name in p q; do sh $TESTSDIR/paint "$HARNESS_ARTIFACTS/$name.pgm" $(printf %d "'$name"); echo $name ok; done
    parse: {{result: '(?P<name>.) (?P<status>ok)'}}
    pictures: {{files: ["$HARNESS_ARTIFACTS/${{HARNESS_TEST}}.pgm"]}}
"""
CASES = """
paint() { sh $TESTSDIR/paint "$@"; }
case $1 in
one) paint out/a.pgm 10; paint out/b.pgm 11 ;;
two) paint out/a.pgm 20 ;;
..*) paint out/a.pgm 30 ;;
varies) paint out/a.pgm 0; echo "P2 2 1 65535 $(od -An -tu2 -N4 /dev/urandom)" > out/a.pgm ;;
broken) paint out/a.pgm 40; echo harness: Fail broken; kill $PPID ;;
garbage) echo text > out/a.pgm ;;
esac
"""


def greys(folder):
    top = folder / "baselines/pictures"
    return {path.relative_to(top).as_posix(): Image.open(path).getpixel((1, 0))[0] for path in top.rglob("*.png")}


def pictures(result):
    return [picture for test in result.port()["tests"] for picture in test["pictures"]]


def test_files_are_their_tests_own_and_only_sound_ones_become_goldens(tree):
    names = f"one\nidle\ntwo\n{ODD}\nother\nvaries\nbroken\ngarbage\n"
    folder = tree.add("demo/a", SUITES, files={"tests/paint": PAINT, "tests/case.sh": CASES, "tests/names": names})
    first = tree.build("demo/a", "-k", "one", code=1)
    assert first.test("one")["message"].splitlines() == [
        "picture out/a.pgm: it has no golden image yet",
        "picture out/b.pgm: it has no golden image yet",
        "If that is right, accept it with: harness test demo/a -k listed/one --update-baseline",
    ]

    updated = tree.build("demo/a", "--update-baseline", "-j4", code=1)
    expected = {
        "all/listed/one/out/a.pgm.png": 10,
        "all/listed/one/out/b.pgm.png": 11,
        "all/listed/two/out/a.pgm.png": 20,
        f"all/listed/{safe(ODD)}/out/a.pgm.png": 30,
        "all/parsed/p/p.pgm.png": ord("p"),
        "all/parsed/q/q.pgm.png": ord("q"),
    }
    assert greys(folder) == expected
    assert {name for name, status in updated.statuses().items() if status == "Fail"} == {"idle", "varies", "garbage"}
    assert "the test wrote no such file; those that fit were there before it ran" in updated.test("idle")["message"]
    assert "is not an image" in updated.test("garbage")["message"]
    assert updated.test("varies")["message"].endswith("the picture out/a.pgm varies from one try to the next")
    assert "picture" not in (folder / "baselines/all-fails.txt").read_text()

    write(folder, {"tests/names": f"one\ntwo\n{ODD}\n", "baselines/all-fails.txt": ""})
    green = tree.build("demo/a")
    assert (green.port()["status"], {picture["verdict"] for picture in pictures(green)}) == ("cached", {"same"})

    # One picture changes, one is no longer made, and a test goes.
    write(folder, {"tests/names": f"one\n{ODD}\n", "tests/case.sh": CASES.replace("10; paint out/b.pgm 11", "99")})
    red = tree.build("demo/a", code=1)
    changed, gone = red.test("one")["pictures"]
    assert changed["message"] == "1 of 2 pixels differ, by up to 89 of 255, within x 1 to 1 and y 0 to 0"
    shown = [Image.open(red.folder / changed[role]).getpixel((1, 0)) for role in ("expected", "got", "difference")]
    assert shown == [(10, 10, 10), (99, 99, 99), (255, 255, 0)]
    assert (gone["verdict"], red.statuses()["two (pictures)"]) == ("missing", "Fail")

    tree.build("demo/a", "--update-baseline", code=1)
    del expected["all/listed/one/out/b.pgm.png"]
    assert greys(folder) == expected | {"all/listed/one/out/a.pgm.png": 99}
    tree.build("demo/a", "--update-baseline", "--full")
    assert not (folder / "baselines/pictures/all/listed/two").exists()


BY_DRIVER = """
tests:
  - name: s
    vulkan: required
    no_validation: it calls no Vulkan
    cpu: ["*"]
    script: sh $TESTSDIR/paint a.pgm $(cat $TESTSDIR/$HARNESS_DRIVER); exit $(cat $TESTSDIR/status)
    pictures: {files: [a.pgm], flip: 0.1}
"""


def test_drivers_share_a_golden_while_they_agree(tree):
    folder = tree.add("demo/a", BY_DRIVER, files={"tests/paint": PAINT})

    def build(lavapipe, swiftshader, *flags, status=0, code=0):
        texts = {"tests/lavapipe": lavapipe, "tests/swiftshader": swiftshader, "tests/status": status}
        write(folder, {name: str(value) for name, value in texts.items()})
        return tree.build("demo/a", *flags, code=code)

    def update(*values):
        build(*values, "--update-baseline")
        return {name.partition("/")[0]: grey for name, grey in greys(folder).items()}

    assert update(100, 101) == {"all": 100}
    assert update(200, 100, "--driver=lavapipe") == {"all": 100, "lavapipe": 200}
    assert update(200, 0) == {"lavapipe": 200, "swiftshader": 0}
    assert update(200, 201) == {"all": 200}

    fresh, reused = build(200, 201), build(200, 201)
    assert all((fresh.folder / pictures(fresh)[1][role]).is_file() for role in ("expected", "got", "difference"))
    assert all(suite["from_run"] for suite in reused.port()["suites"])
    assert [(each["verdict"], each["got"]) for each in pictures(reused)] == [("same", None), ("close", None)]
    Image.new("L", (3, 3)).save(folder / "baselines/pictures/all/s/s/a.pgm.png")
    resized = build(200, 201, code=1)
    assert resized.port()["status"] == "cached"
    assert "it is 2 x 1 pixels, and should be 3 x 3" in resized.test("s")["message"]

    write(folder, {"baselines/all-fails.txt": "s,Fail\n"})
    assert build(200, 201, "--driver=lavapipe", code=1).statuses() == {"s": "Fail"}
    (folder / "baselines/all-fails.txt").unlink()

    # A line for the exit status excuses no picture.
    failing = build(200, 201, "--update-baseline", "--driver=lavapipe", status=1, code=1)
    assert failing.statuses() == {"s": "ExpectedFail", "s (pictures)": "Fail"}
    assert Image.open(folder / "baselines/pictures/all/s/s/a.pgm.png").size == (3, 3)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("picture frame-2, picture frame-20", "ExpectedFail"),
        ("picture frame-20: 1,200 pixels, picture frame-2", "ExpectedFail"),
        ("picture frame-20: 7 pixels, picture frame-2", "Fail"),
        ("picture frame-2", "Fail"),
        ("picture frame-20", "Fail"),
        ("differ", "Fail"),
        ("", "Fail"),
    ],
)
def test_a_line_excuses_only_the_pictures_that_it_names(tmp_path, text, status):
    wrong = [
        Picture(name=f"frame-{n}", verdict="different", golden="g", message="1,200 pixels differ") for n in (2, 20)
    ]
    message = "\n".join(each.sentence for each in wrong)
    test = records.TestRecord(suite="s", name="t", driver=None, status="Fail", message=message, pictures=tuple(wrong))
    assert baseline_of(tmp_path, {"all-fails.txt": f"t,Fail,{text}"}, None, "").judge((test,)).status == status


def test_a_slip_in_the_tests_that_make_pictures_is_an_error(tree):
    tree.add("demo/a", "tests: [{name: cube, vulkan: none, script: 'true', pictures: {files: [a], tests: [cub]}}]")
    (suite,) = tree.build("demo/a", code=1).port()["suites"]
    assert suite["error"] == "`pictures: tests` (cub) fits none of its tests: cube"


@pytest.mark.parametrize(
    ("suite", "said"),
    [
        ("script: x, pictures: {flip: 0.1}", "this asks for no picture"),
        ("script: x, pictures: {frames: [1]}", "gets no driver presents no frame"),
        ("script: x, pictures: {files: [a], stop: true}", "there are none"),
        ("script: x, junit: j, pictures: {files: ['*.png']}", "nothing tells whose a file is"),
        ("runner: pytest, vulkan: required, pictures: {frames: [1], stop: true}", "gives no result"),
        ("runner: kernels, pictures: {files: [a]}", "presents no frame and writes no file"),
    ],
)
def test_pictures_that_cannot_work_are_refused_before_the_build(plain_tree, suite, said):
    plain_tree.add("demo/a", f"tests: [{{name: s, {suite}}}]")
    assert said in plain_tree.run("lint", "demo/a", code=None).text


def test_goldens_of_no_suite_are_refused(plain_tree):
    plain_tree.add("demo/a", "tests: [{name: cube, script: x}]", files={"baselines/pictures/all/cub/t/a.png": ""})
    assert "the recipe has no such suite" in plain_tree.run("lint", "demo/a", code=None).text


def test_a_display_that_does_not_start_says_why(monkeypatch):
    server = Server(packages=(), script="echo no screens >&2; exit 1", variable="", address="", surfaces=())
    monkeypatch.setitem(SERVERS, "x11", server)
    with pytest.raises(Refusal, match="its x11 display did not start\nno screens"), display("x11"):
        pass
