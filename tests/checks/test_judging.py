"""How findings are located, excused and asked for. No container is started."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from harness.errors import InputError
from harness.guest.protocol.checks import Found, OfModule, Seen
from harness.recipe.schema import Suite
from harness.recipe.tree import load_port
from harness.store.records import DriverRecord, Finding, Unchecked
from harness.suites.judging.findings import with_seen
from harness.suites.judging.source_files import SourceFiles
from harness.suites.running.environment import SuiteEnvironment
from harness.suites.session import Selection
from tests.support.results import baseline, manifest, port_of, result
from tests.support.tree import write

RACE = Finding(check="races", message="two write", file="gl/sum.glsl", line=3, variable="s", shader="gl/a.comp")
SKIPPED = Unchecked(check="races", module="gl/a.comp", reason="too large")
MISUSE = "Validation Error: [ VUID-1 ]"


@pytest.fixture
def sources(plain_tree, tmp_path):
    names = ("src/a.comp", "src/gl/b.comp", "src/gl/c d.comp", "src/gl/same.glsl", "src/hl/same.glsl")
    files = {name: f"1\n2 of {name}\n3\n" for name in names}
    write(tmp_path / "tree", files | {"build/b.comp": files["src/gl/b.comp"], "build/a.comp": "made\n"})
    write(tmp_path, {"secret": "1\n2\n"})
    (tmp_path / "tree/src/link.comp").symlink_to(tmp_path / "secret")
    port, tree = port_of(plain_tree, ""), lambda: tmp_path / "tree"
    return SourceFiles(SimpleNamespace(port=port, manifest=manifest(), modules=None, tree=tree, prefix=None))


@pytest.mark.parametrize(
    ("spelt", "located"),
    [
        ("/construction/demo/a/src/gl/../a.comp", "a.comp"),
        ("./a.comp", "a.comp"),
        ("b.comp", "gl/b.comp"),
        ("c d.comp", "gl/c d.comp"),
        ("../src/gl/b.comp", "gl/b.comp"),
        ("/construction/demo/a/build/b.comp", "gl/b.comp"),
        ("/construction/demo/a/build/a.comp", "/construction/demo/a/build/a.comp"),
        ("same.glsl", "same.glsl"),
        ("hl/same.glsl", "hl/same.glsl"),
        ("link.comp", "link.comp"),
        ("../../../../secret", "../../../../secret"),
    ],
)
def test_a_file_is_found_however_it_is_spelt_and_never_guessed(sources, spelt, located):
    found = Found(check="races", message=f"as does {spelt}:3, later", file=spelt, line=2)
    (finding,) = with_seen(result("a", "Pass"), Seen(found=(found,)), sources).findings
    assert (finding.file, finding.message) == (located, f"as does {located}:3, later")
    in_source = located in ("a.comp", "gl/b.comp", "gl/c d.comp", "hl/same.glsl")
    assert finding.excerpt == (("1", f"2 of src/{located}", "3") if in_source else ())


def test_an_included_file_is_sought_beside_its_shader(sources):
    assert sources.locate("same.glsl", OfModule(sha256="1", name="gl/b.comp")) == "gl/same.glsl"


def test_findings_that_differ_only_in_numbers_are_one_and_a_tentative_one_needs_a_failure(sources):
    texts = ("invocation 1 and a.comp:7", "invocation -22 and a.comp:7", "invocation 1 and a.comp:8")
    found = [Found(check="races", message=text, file="a.comp", line=2) for text in texts]
    seen = Seen(found=(*found, Found(check="bounds", message="maybe", tentative=True)))
    tests = (result("a", "Pass"), result("a", "Fail", MISUSE), result("a", "Fail"))
    messages = [[each.message for each in with_seen(test, seen, sources).findings] for test in tests]
    assert messages == [[texts[0], texts[2]], [texts[0], texts[2]], [texts[0], texts[2], "maybe"]]


@pytest.mark.parametrize(
    ("line", "excused"),
    [
        ("races,gl/a.comp,s,why", [RACE]),
        ("races, a.* , * , why, and why", [RACE]),
        ("races,sum.glsl,s,why", [RACE]),
        ('\ufeff"# check, shader",,,\r\n,,,\r\n"races","*","s","why, really",,\r\n', [RACE]),
        ("races,*,(unchecked),why", [SKIPPED]),
        ("bounds,*,*,why", []),
        ("races,b.comp,*,why", []),
        ("races,*,t,why", []),
    ],
)
def test_a_line_excuses_just_what_it_names(tmp_path, line, excused):
    rules = baseline(tmp_path, all_findings=line)
    tests = {RACE: result("a", "Pass", findings=(RACE,)), SKIPPED: result("a", "Pass", unchecked=(SKIPPED,))}
    for entry, test in tests.items():
        judged = rules.verdict((test,))
        assert (judged.status, judged.message) == (("Pass", "") if entry in excused else ("Fail", entry.sentence))
        assert [bool(each.excused_by) for each in (*judged.findings, *judged.unchecked)] == [entry in excused]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"all_findings": "\nraces,a.comp,s, ,"}, "all-findings.txt:2: an excuse needs a reason"),
        ({"all_findings": "races,a.comp"}, "not of the form"),
        ({"all_findings": "race,*,*,why"}, 'unknown check "race"'),
        ({"all_findings": "all,*,*,why"}, 'unknown check "all"'),
        ({"all_finding": "races,*,*,why"}, "no baseline has such a name"),
    ],
)
def test_a_wrong_findings_file_is_refused(tmp_path, files, words):
    with pytest.raises(InputError, match=words):
        baseline(tmp_path, **files)


@pytest.mark.parametrize(
    ("files", "tries", "status"),
    [
        ({}, [("Fail", "", True), ("Pass", "", False)], "Fail"),
        ({}, [("Crash", "", True)], "Crash"),
        ({"all_fails": "a,Fail"}, [("Fail", "", True)], "ExpectedFail"),
        ({"all_fails": "a,Fail"}, [("Pass", "", True)], "Fail"),
        ({"all_fails": "a,Fail,VUID-1"}, [("Fail", MISUSE, True)], "Fail"),
        ({"all_flakes": "a"}, [("Fail", "", True), ("Pass", "", False)], "KnownFlake"),
        ({"all_flakes": "a"}, [("Fail", "", True), ("Pass", "", True)], "Fail"),
        ({"all_expected_skips": "a"}, [("Skip", "", True)], "Fail"),
    ],
)
def test_other_baselines_cover_a_finding_only_where_the_test_fails_by_itself(tmp_path, files, tries, status):
    tests = tuple(result("a", own, message, findings=(RACE,) * found) for own, message, found in tries)
    judged = baseline(tmp_path, **files).verdict(tests)
    assert (judged.status, [bool(each.excused_by) for each in judged.findings]) == (status, [judged.green])


@pytest.mark.parametrize(
    ("check", "excuses", "status"),
    [("limits", "limits,*,*,why", "Skip"), ("limits", "", "Fail"), ("races", "races,*,*,why", "Fail")],
)
def test_an_excused_limit_also_allows_the_skip_that_it_causes(tmp_path, check, excuses, status):
    lines = baseline(tmp_path, **{"all-expected-skips": "", "all-findings": excuses})
    skipped = replace(result("a", "Skip"), findings=(replace(RACE, check=check),))
    assert lines.verdict((skipped,)).status == status


def test_on_a_gpu_only_the_checks_that_were_asked_for_stay_on(plain_tree):
    port = port_of(plain_tree, "coverage: {line_floor: 5}")
    environment = SuiteEnvironment(SimpleNamespace(port=port, selection=Selection(checks=("bounds",))))
    suite, driver = Suite(name="s", runner="kernels"), environment.drivers[0]
    environment.record = lambda _: DriverRecord(name="host", device="NVIDIA H100")
    assert environment.checks(suite, driver) == ("bounds",)
    environment.record = lambda _: DriverRecord(name="host", device="llvmpipe (LLVM 19)")
    assert environment.checks(suite, driver) == ("races", "uninitialized", "bounds", "undefined", "sync", "lines")


@pytest.mark.parametrize(
    ("text", "words", "hint"),
    [
        ("tests: [{name: s, runner: kernels, checks: [race]}]", "race", 'did you mean "races"'),
        ("options: {LINES: {}}\nspirv: {debug_option: LINE}", 'no option "LINE"', 'did you mean "LINES"'),
    ],
)
def test_a_wrong_name_in_a_recipe_is_refused_with_a_hint(plain_tree, text, words, hint):
    plain_tree.add("demo/a", text)
    with pytest.raises(InputError, match=rf"recipe.yaml:\d+:\d+: .*{words}") as raised:
        load_port(plain_tree.path, "demo/a")
    assert hint in raised.value.hint


@pytest.mark.parametrize("flag", ["--check=races", "--profile=minimum", "--line-coverage"])
def test_a_flag_that_reaches_no_shader_is_refused(plain_tree, flag):
    plain_tree.add("demo/a", "tests: [{name: a, script: 'true'}, {name: b, runner: shaders}]")
    assert f"{flag.partition('=')[0]} reaches no suite" in plain_tree.run("test", "demo/a", flag, code=2).stderr
