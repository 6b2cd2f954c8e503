from playwright.sync_api import expect

from harness.runs.catalog import write_run
from harness.store.records import DriverRecord, Failure, PhaseRecord, PortRecord, RunRecord, ShaderCoverage, TestRecord
from tests.support.tree import write

EVIL = "</script><img src=x onerror=\"document.title='owned'\">"


def make_run(logs, name, red):
    tests = [
        TestRecord(suite="s", name=f"case{n}", driver=d, status="Pass")
        for n in range(5000)
        for d in ("lavapipe", "swiftshader")
    ]
    tests.append(TestRecord(suite="s", name=EVIL, driver="lavapipe", status="Fail" if red else "Pass", message=EVIL))
    port = PortRecord(
        origin="demo/a",
        version=EVIL,
        status="built",
        reason=EVIL,
        log="demo___a.log",
        phases=(
            PhaseRecord(name="build", status="succeeded", seconds=9),
            PhaseRecord(name="test", status="succeeded", seconds=3),
        ),
        tests=tuple(tests),
        drivers=(DriverRecord(name="lavapipe"),),
        coverage=(ShaderCoverage(source="add.comp", compiled=True, valid=True, dispatched=("lavapipe",)),),
        failure=Failure(phase="test", message=EVIL, line=40003, lines=(EVIL,)) if red else None,
    )
    write_run(logs / name, RunRecord(outcome="fail" if red else "pass", id=name, ports=(port,)))
    lines = "".join(f"[{n}/50000] Building CXX object src/layer/some_long_file_name_{n}.cpp.o\n" for n in range(50000))
    write(
        logs / name,
        {"demo___a.log": f"-- Phase: build\n{lines}SUCCEEDED 00:00:09\n-- Phase: test\n{EVIL}\nSUCCEEDED 00:00:03\n"},
    )


def test_the_site_in_a_browser(plain_tree, page):
    make_run(plain_tree.path / "logs", "1", red=False)
    make_run(plain_tree.path / "logs", "2", red=True)
    plain_tree.run("report", "2", env={"PATH": "/nonexistent"})
    page.goto((plain_tree.path / "logs/2/report/index.html").as_uri())
    rows = page.locator("#test-matrix tbody tr")
    expect(rows).to_have_count(100)
    expect(rows.first).to_contain_text(EVIL)
    page.locator("#test-matrix input").fill("case499")
    expect(rows).to_have_count(11)
    page.locator("#test-matrix select").select_option("Fail")
    expect(rows).to_have_count(0)
    expect(page.locator("#coverage-matrix tbody")).to_contain_text("add.comp")
    expect(page.get_by_text("1 test on lavapipe: Pass -> Fail")).to_be_visible()
    expect(page.locator(".trends svg").first.locator("rect")).to_have_count(2)
    expect(page.locator("img")).to_have_count(0)

    page.get_by_role("link", name="line 40003").first.click()
    expect(page.locator("#L40003")).to_contain_text("[40001/50000]")
    expect(page.locator("#L40003")).to_be_in_viewport()
    assert page.locator(".lines div").count() < 2000
    page.locator("summary", has_text="build").click()
    page.locator("summary", has_text="test").click()
    expect(page.locator("#L50004")).to_contain_text(EVIL)
    expect(page.locator("#L40003")).to_be_hidden()
    assert page.title() == "demo/a: log"
