"""A failure that nobody planted."""

import pytest

from tests.support.bisecting import within_budget

KOMPUTE = """
name: kompute
version: 0.8.1
source: [{pypi: kp}]
uses: cmake
depends: {build: [g++, libvulkan-dev]}
configure: {args: [-DKOMPUTE_OPT_REPO_SUBMODULE_BUILD=ON]}
"""


@pytest.mark.long
def test_an_old_release_that_configures_on_trixie_and_not_on_sid(tree):
    """It asks for CMake 3.4, which CMake 4 refuses. The trials install a part of sid, libc and fakeroot too, on trixie."""
    tree.add("graphics/kompute", KOMPUTE)
    tree.run("makesum", "graphics/kompute")
    tree.build("graphics/kompute", "--base=trixie", "--base=sid", "--until=configure", code=1)
    found = tree.run("bisect", "latest", "latest", "--json").json
    assert [(cause["kind"], cause["name"], cause["old"][:2]) for cause in found["cause"]] == [
        ("package", "cmake", "3.")
    ]
    assert within_budget(found["trials"], found["answers"][0]["changed"])
