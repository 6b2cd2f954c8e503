"""A recipe's `depends`."""

from harness.recipe.foreign import check_foreign
from harness.recipe.schema.values import Dependency, Section


class Depends(Section, frozen=True, kw_only=True):
    """Debian package names; a name with a slash is another port, and one with a colon is of PyPI or conda-forge."""

    fetch: tuple[Dependency, ...] = ()
    extract: tuple[Dependency, ...] = ()
    patch: tuple[Dependency, ...] = ()
    build: tuple[Dependency, ...] = ()
    lib: tuple[Dependency, ...] = ()
    run: tuple[Dependency, ...] = ()
    test: tuple[Dependency, ...] = ()

    def __post_init__(self) -> None:
        check_foreign(name for kind in self.__struct_fields__ for name in getattr(self, kind))
