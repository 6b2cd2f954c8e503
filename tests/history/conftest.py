import pytest

from harness import Workspace
from tests.support.nights import Logs


@pytest.fixture
def logs(plain_tree):
    return Logs(plain_tree.path / "logs")


@pytest.fixture
def workspace(plain_tree):
    return Workspace(plain_tree.path)
