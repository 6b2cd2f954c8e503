import subprocess
import sys

import pytest

from tests.support.tree import TOP


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, TOP], check=True, capture_output=True)
    return next(folder.glob("*.whl"))
