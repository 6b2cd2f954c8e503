import pytest

from tests.support.inprocess import InProcessWorkspace


@pytest.fixture
def said():
    return []


@pytest.fixture
def workspace(plain_tree, said):
    return InProcessWorkspace(plain_tree.path, plain_tree.cache.parent, notify=said.append)
