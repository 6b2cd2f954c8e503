"""The request to install packages of PyPI and conda-forge, and the places that they get."""

from dataclasses import dataclass

FOLDER = "/opt/depends"
PYPI_PREFIX, CONDA_PREFIX = f"{FOLDER}/pypi", f"{FOLDER}/conda"
PKG_CONFIG_PATH = "pkg-config-path"  # a file in the folder, which lists the folders that hold .pc files
INSTALLED_FIRST = "HARNESS_INSTALLED_FIRST"  # a variable: at 1, Python prefers the installed package to its source


@dataclass(frozen=True)
class Install:
    wheels: tuple[str, ...]
    conda: tuple[str, ...]
