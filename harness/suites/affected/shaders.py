"""From the changed files of a source to the shaders that they are a part of, where they are a part of nothing else."""

import posixpath
import re
from collections.abc import Collection, Sequence

from harness.recipe import places
from harness.store.files import file_digest, inside
from harness.suites.affected.includes import Includes, base, files_in, is_header, is_shader
from harness.suites.affected.listings import Listing, short
from harness.suites.session import Session


class Unknown(Exception):
    """No test is sure to be out of the change's reach. The text says why, and follows the word "since"."""


class Source:
    """A port's source, and the recipe's files, which scripts may compile too. Names start at the source folder."""

    def __init__(self, session: Session, listing: Listing) -> None:
        self._session, spirv = session, session.port.recipe.spirv
        self._listed = {name.removeprefix("src/"): value for name, value in listing.items() if name.startswith("src/")}
        self._preambles = (
            {posixpath.normpath(each.preamble) for each in spirv.shaders if each.preamble} if spirv else ()
        )
        present = dict(files_in(top)) if (top := inside(session.tree(), "src")) else {}
        self._altered = [name for name in self._listed if name not in present] or [
            name
            for name, value in self._listed.items()
            if is_shader(name) and not value.startswith("->")
            if present[name].is_symlink() or not value.startswith(short(file_digest(present[name].path)))
        ]
        files = {name: entry for name, entry in present.items() if name in self._listed or self._may_be_part(name)}
        port = session.port
        # A project's own are a part of its source.
        for name, place in () if port.is_project else (("tests", places.TESTS), ("files", places.FILES)):
            files.update(files_in(port.folder / name, f"{place}/"))
        self._names, self._includes = files.keys(), Includes(files)
        self._declared = {each.source for each in session.manifest.modules if not each.source.endswith(".spv")}
        self._collected = {each.source for each in session.manifest.modules} - self._declared
        self._excluded = {each.source for each in session.manifest.excluded}
        self._bases = {base(name) for name in self._listed}

    def _may_be_part(self, name: str) -> bool:
        return is_shader(name) or is_header(name) or name in self._preambles

    def reached_by(self, changed: Sequence[str], seen: Collection[str]) -> set[str]:
        """The sources that change with these files. `seen` are the names of the shaders that tests ran."""
        if self._altered:
            raise Unknown(f"the build changes or removes {self._altered[0]}")
        named = {base(name) for name in seen if name not in self._declared}

        def is_whole(name: str) -> bool:
            """Whether a module is made of it, so that the witness can tell who runs it."""
            in_recipe = name in self._declared or name in self._collected or name in self._preambles
            return in_recipe or (is_shader(name) and (base(name) in named or bool(self._made_of(name))))

        for name in changed:
            if not any(map(is_whole, self._includes.with_users([name]))):
                raise Unknown(f"{name} changed, which no known shader is made of")
        found = self._includes.with_users([*changed, *self._includes.open_ended()])
        self._refuse_host_code(found, changed)
        for name in sorted(found - self._excluded):
            if not is_whole(name) and not self._includes.users(name):
                raise Unknown(f"{changed[0]} changed, and it is not known what uses {name}, which may include it")
        generated = {name for name in self._declared if name not in self._listed}
        found |= self._declared | self._excluded if found.intersection(self._preambles) else generated
        return found.union(*map(self._made_of, found))

    def _refuse_host_code(self, found: set[str], changed: Sequence[str]) -> None:
        def unknown(name: str, why: str) -> Unknown:
            cause = next((each for each in changed if name in self._includes.with_users([each])), changed[0])
            return Unknown(f"{cause} changed, and {why}")

        for name in sorted(found):
            if not (self._may_be_part(name) or name in self._declared):
                raise unknown(name, f"{name} includes it, which is no shader")
        others = [name for name in self._names if name not in found and not is_shader(name)]
        if use := self._includes.first_naming([name for name in found if not is_shader(name)], others):
            raise unknown(use[1], f"{use[0]} names the header {use[1]}, so host code may use it")
        script = ((spirv := self._session.port.recipe.spirv) and spirv.pre) or ""
        for name in sorted(name for name in found - set(self._preambles) if base(name) in script.lower()):
            raise unknown(name, f"`spirv.pre` may make other shaders of {name}")

    def _made_of(self, name: str) -> set[str]:
        """The modules of the project's own build that bear the name of this shader."""
        start = re.compile(re.escape(base(name).partition(".")[0]) + r"[._-]")
        return {each for each in self._collected if is_shader(name) and start.match(base(each))}

    def is_known(self, shader: str) -> bool:
        """Whether the name that the witness gave to a module leads to the files that it is made of."""
        in_recipe = shader in self._declared or shader in self._collected or shader in self._excluded
        return in_recipe or (is_shader(shader) and base(shader) in self._bases)

    def is_collected(self, shader: str) -> bool:
        return shader in self._collected

    def is_among(self, shader: str, found: Collection[str]) -> bool:
        if shader in self._declared or shader in self._collected:
            return shader in found
        return any(base(shader) == base(name) for name in found)
