"""The very first build, by an ordinary user, whose mmdebstrap works under other ids."""

import dataclasses
import os

import pytest

from tests.support.tree import STAGE_OUT

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("wheel")]


def test_every_package_has_come_by_the_time_that_the_base_is_made(user):
    tree = dataclasses.replace(user, env=user.env | {"HARNESS_CACHE": str(user.home / "a first cäche")})
    tree.add("demo/first", "depends: {build: [make]}", "build: {script: make --version > out}", STAGE_OUT)
    result = tree.build("demo/first", "--engine=bwrap", "-j2")
    assert result.installed("share/first/out").startswith("GNU Make")
    assert "=>> Downloading" not in result.stderr + result.log()
    assert os.listdir(tree.cache / "scratch") == []
