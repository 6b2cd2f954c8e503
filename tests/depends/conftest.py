import shutil

import pytest

from tests.depends.registries import Registries


@pytest.fixture
def registries(web, monkeypatch, request):
    """For this process, and for the test's tree, which gets choices and installed packages of its own."""
    made = Registries(web)
    for name, value in made.env.items():
        monkeypatch.setenv(name, value)
    if "tree" in request.fixturenames:
        entries = request.getfixturevalue("tree").cache / "entries"
        shared = (entries / "resolutions").resolve()
        for kind in ("resolutions", "depends"):
            (entries / kind).unlink(missing_ok=True)
        shutil.copytree(shared, entries / "resolutions")
    return made
