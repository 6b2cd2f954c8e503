"""Real Debian packages, installed in real roots. A loopback archive has each in the versions 1 and 2."""

import hashlib
import json
import os
import subprocess

import pytest

from harness.jail.locks import pinned
from harness.runs.bisect.packages import Packages
from tests.support.bisecting import within_budget
from tests.support.tree import STAGE_OUT, write

COUNT = 30
# For each source: its packages, with their fields. {v} is the version, and a package with "only" is in that one alone.
SOURCES = {
    **{f"plain{n:02}": {f"plain{n:02}": {}} for n in range(COUNT)},
    "zoo": {"zoo-tool": {"Depends": "libzoo (= {v})"}, "libzoo": {}},
    "app": {"app": {"Depends": "runtime (>= {v}), helper{v}"}},
    "runtime": {"runtime": {}},
    "helper1": {"helper1": {"only": 1}},
    "helper2": {"helper2": {"only": 2}},
    "left": {"left": {"Depends": "right (>= {v})"}},
    "right": {"right": {"Breaks": "left (<< {v})"}},
}


@pytest.fixture(scope="module")
def debs(tmp_path_factory):
    top, found = tmp_path_factory.mktemp("debs"), {1: {}, 2: {}}
    for version, source, name, fields in ((v, s, *each) for v in found for s in SOURCES for each in SOURCES[s].items()):
        if fields.get("only", version) == version:
            more = "".join(f"{key}: {text.format(v=version)}\n" for key, text in fields.items() if key != "only")
            control = f"Package: {name}\nSource: {source}\nVersion: {version}\nArchitecture: all\nMaintainer: none\n{more}Description: x\n"
            write(folder := top / f"{name}-{version}", {"DEBIAN/control": control, f"usr/share/planted/{name}": f"{name}-{version}\n"})  # fmt: skip
            argv = ["dpkg-deb", "--root-owner-group", "-Zgzip", "-b", folder, top / "made.deb"]
            subprocess.run(argv, check=True, capture_output=True, env=os.environ | {"SOURCE_DATE_EPOCH": "1"})
            found[version][name] = f"pool/main/p/{source}/{name}_{version}_all.deb", (top / "made.deb").read_bytes()
    return found


def lock_lines(debs, version):
    return [f"{name} {version} all {hashlib.sha256(data).hexdigest()} {len(data)} {path}" for name, (path, data) in debs.items()]  # fmt: skip


@pytest.fixture
def mixing(workspace, debs):
    """Takes each run's roots as lists of names."""
    jail = workspace.open_jail()
    for _, data in (each for version in debs.values() for each in version.values()):
        jail.cache.obtain("debs", hashlib.sha256(data).hexdigest(), lambda folder, data=data: (folder / "package.deb").write_bytes(data))  # fmt: skip

    def make(*roots):
        old, new = (
            {"demo/a": {request: pinned(*lock_lines({n: debs[v][n] for n in names.split()}, v)) for request, names in own.items()}}
            for v, own in enumerate(roots, 1)
        )  # fmt: skip
        return Packages(old, new, {"libzoo": "lavapipe"}, jail, print)

    return make


def root(packages, request, *taken):
    return " ".join(sorted(f"{each.name}-{each.version}" for each in packages.pins(set(taken))["demo/a"][request]))


def test_a_source_moves_whole_and_takes_along_what_it_needs(mixing):
    both = "zoo-tool libzoo app runtime left right"
    packages = mixing({"": f"{both} helper1"}, {"": f"{both} helper2"})
    changes = [([c.name for c in each.causes], [c.name for c in each.along]) for each in packages.changes(())]
    assert changes == [
        (["helper2"], []),
        (["runtime"], []),
        (["lavapipe"], []),
        (["left", "right"], []),
        (["app"], ["helper2", "runtime"]),
        (["helper1"], ["app", "helper2", "runtime"]),
    ]
    assert root(packages, "", "zoo") == "app-1 helper1-1 left-1 libzoo-2 right-1 runtime-1 zoo-tool-2"
    assert root(packages, "", "helper1", "right") == "app-2 helper2-2 left-2 libzoo-1 right-2 runtime-2 zoo-tool-1"


def test_a_package_that_breaks_one_of_the_base_system_does_not_fit_on_it(mixing):
    packages = mixing({"": "left right plain00"}, {"": "right plain00"})
    changes = {change.key[1]: change for change in packages.changes(())}
    assert [packages.fit_on(base, changes["right"]) for base in (["plain00"], ["left"])] == [True, False]
    assert packages.fit_on(["left"], changes["plain00"])


def test_packages_that_an_edited_list_of_dependencies_brings_follow_that_edit(mixing):
    old = {"app plain00": "app runtime helper1 plain00"}
    packages = mixing(old, {"app zoo-tool": "app runtime helper2 zoo-tool libzoo"})
    assert [each.key for each in packages.changes(())] == [("package", "runtime"), ("package", "app")]
    assert root(packages, "app plain00") == "app-1 helper1-1 plain00-1 runtime-1"
    assert root(packages, "app plain00", "app") == "app-2 helper1-1 helper2-2 plain00-1 runtime-2"
    assert root(packages, "app plain00 zoo-tool") == "app-1 helper1-1 libzoo-2 plain00-1 runtime-1 zoo-tool-2"
    assert root(packages, "app", "app") == "app-2 helper2-2 runtime-2"


def test_a_root_of_one_run_alone_follows_the_changes_of_the_others(mixing):
    packages = mixing({"": "runtime"}, {"": "runtime", "plain01": "runtime plain01"})
    assert [root(packages, "plain01", *taken) for taken in ((), ["runtime"])] == ["plain01-2 runtime-1", "plain01-2 runtime-2"]  # fmt: skip


@pytest.fixture
def nights(tree, web, debs):
    tree.env["HARNESS_DEBIAN_SNAPSHOT"] = web.url
    architecture = tree.run("jail", "--json").json["jails"][0]["architecture"]
    for path, data in (each for version in debs.values() for each in version.values()):
        web.add(f"/{path}", data)

    def run(*words):
        """The build fails if it finds all of these."""
        failing = " && ".join(f"grep -qx {word} out" for word in words)
        build = (
            f"build: {{script: 'cat /usr/share/planted/* > out; if {failing}; then echo error: planted; exit 1; fi'}}"
        )
        folder, runs = tree.add("demo/a", build, STAGE_OUT), []
        for version, own in debs.items():
            lines = lock_lines(own, version)
            write(
                folder, {"recipe.lock": json.dumps({"format": 1, "architecture": architecture, "roots": {"": lines}})}
            )
            runs.append(tree.build("demo/a", "--locked", code=version - 1).folder)
        return runs

    return run


@pytest.mark.long
def test_one_source_among_thirty_with_all_of_its_packages(tree, nights):
    result = tree.run("bisect", *nights("libzoo-2"), "--json")
    cause = {"kind": "package", "name": "zoo", "old": "1", "new": "2", "detail": "libzoo, zoo-tool", "files": []}
    assert (result.json["outcome"], result.json["cause"]) == ("found", [cause])
    assert within_budget(result.json["trials"], result.json["answers"][0]["changed"])
    assert "untestable" not in result.stderr and "package zoo: 1 -> 2 (libzoo, zoo-tool)" in result.stderr


@pytest.mark.long
@pytest.mark.parametrize(
    ("words", "outcome", "cause", "along"),
    [
        (["app-2"], "found", ["app"], ["helper2", "runtime"]),
        (["runtime-2"], "found", ["runtime"], []),
        (["helper2-2"], "found", ["helper2"], []),
        (["plain03-2", "plain21-2"], "found", ["plain03", "plain21"], []),
        (["left-2"], "ambiguous", ["left", "right"], []),
    ],
)
def test_every_trial_is_installable_and_what_only_comes_along_is_not_blamed(tree, nights, words, outcome, cause, along):
    result = tree.run("bisect", *nights(*words), "--json", code=int(outcome != "found"))
    (answer,) = result.json["answers"]
    names = [sorted(each["name"] for each in answer[key]) for key in ("cause", "along")]
    assert (answer["outcome"], *names) == (outcome, cause, along)
    assert "untestable" not in result.stderr


@pytest.mark.long
@pytest.mark.parametrize(("planted", "outcome"), [("plain05", "ambiguous"), ("plain09", "found")])
def test_an_old_version_that_is_gone_stays_a_suspect(tree, web, debs, nights, new_cache, planted, outcome):
    runs = nights(f"{planted}-2")
    web.add(f"/{debs[1]['plain05'][0]}", 404)
    fresh = {"HARNESS_CACHE": new_cache(private=True)}
    found = tree.run("bisect", *runs, "--json", env=fresh, code=int(outcome != "found")).json
    assert (found["outcome"], [cause["name"] for cause in found["cause"]]) == (outcome, [planted])
