import pytest

from tests.support.inprocess import InProcessWorkspace


@pytest.fixture
def workspace(plain_tree):
    return InProcessWorkspace(plain_tree.path, plain_tree.cache.parent)
