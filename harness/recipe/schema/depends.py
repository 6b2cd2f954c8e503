"""A recipe's `depends`."""

from harness.recipe.schema.values import Dependency, Section


class Depends(Section, frozen=True, kw_only=True):
    """Debian package names; a name with a slash is another port."""

    fetch: tuple[Dependency, ...] = ()
    extract: tuple[Dependency, ...] = ()
    patch: tuple[Dependency, ...] = ()
    build: tuple[Dependency, ...] = ()
    lib: tuple[Dependency, ...] = ()
    run: tuple[Dependency, ...] = ()
    test: tuple[Dependency, ...] = ()
