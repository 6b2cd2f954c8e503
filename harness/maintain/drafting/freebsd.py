"""Translates a FreeBSD port into a recipe."""

import re
from collections.abc import Collection
from typing import Any

from harness.errors import InputError
from harness.maintain.drafting.makefile import Makefile
from harness.maintain.drafting.new import port_name
from harness.recipe.rules import url_fault
from harness.recipe.schema import VERSION
from harness.sources.names import version_pattern

# FreeBSD's origins, less their category, and Debian's packages for them.
DEBIAN = {
    **{
        name: name
        for name in ("bash", "bison", "cmake", "flex", "git", "meson", "pkgconf", "spirv-headers", "spirv-tools")
    },
    "glslang": "glslang-tools glslang-dev",
    "shaderc": "glslc libshaderc-dev",
    "vulkan-headers": "libvulkan-dev",
    "vulkan-loader": "libvulkan-dev",
    "protobuf": "libprotobuf-dev protobuf-compiler",
    "googletest": "libgtest-dev",
    "png": "libpng-dev",
    "jpeg-turbo": "libjpeg-dev",
    "opencv": "libopencv-dev",
    "zstd": "libzstd-dev",
    "ninja": "ninja-build",
    "py-numpy": "python3-numpy",
    "pybind11": "pybind11-dev",
    "gmake": "make",
    "webp": "libwebp-dev",
    "wayland": "libwayland-dev",
    "wayland-protocols": "wayland-protocols",
    "lcms2": "liblcms2-dev",
    "libepoxy": "libepoxy-dev",
    "libdrm": "libdrm-dev",
    "glfw": "libglfw3-dev",
    "glm": "libglm-dev",
    "py-mako": "python3-mako",
    "py-Jinja2": "python3-jinja2",
}
_SYSTEMS = {"cmake": "cmake", "meson": "meson", "autoreconf": "autotools"}
_TOOLS = {"pkgconfig": "pkgconf", "python": "python3", "bison": "bison", "perl5": "perl", "gettext-tools": "gettext"}
_NEEDLESS = ("compiler", "gmake", "localbase", "ninja", "libtool", "pathfix", "tar", "zip")
_KINDS = ("fetch", "extract", "patch", "build", "lib", "run", "test")
Mapping = dict[str, Any]


def _tidy(value: Any) -> Any:
    """Without what is empty."""
    if isinstance(value, dict):
        return {key: tidied for key, item in value.items() if (tidied := _tidy(item))}
    return [_tidy(item) for item in value] if isinstance(value, list) else value


class Translation:
    def __init__(
        self, makefile: Makefile, origins: Collection[str], distfiles: list[str], origin: str | None = None
    ) -> None:
        self._make, self._origins, self._distfiles = makefile, origins, distfiles
        self.notes = makefile.left_out
        name, version = makefile.get("PORTNAME"), makefile.get("DISTVERSION") or makefile.get("PORTVERSION")
        if not name or not version:
            raise InputError(
                "the Makefile sets no PORTNAME, or no DISTVERSION or PORTVERSION", "give a port's own folder"
            )
        self._name, self._version = name, version
        self._tag = makefile.get("DISTVERSIONPREFIX") + version + makefile.get("DISTVERSIONSUFFIX")
        self.origin = origin or f"{(makefile.words('CATEGORIES') or ['misc'])[0]}/{port_name(name)}"
        self._uses = {word.partition(":")[0]: word.partition(":")[2] for word in makefile.words("USES")}
        tar = {"": ".tar.gz", "bzip2": ".tar.bz2", "tgz": ".tgz", "tbz": ".tbz", "txz": ".txz"}
        kind = self._uses.get("tar", "")
        framework = {
            "PREFIX": "/usr/local",
            "LOCALBASE": "/usr/local",
            "WRKSRC": f"/construction/{self.origin}/src",
            "DISTVERSIONFULL": self._tag,
            "DISTVERSION": version,
            "PORTVERSION": version,
            "DISTNAME": f"{name}-{self._tag}",
            "EXTRACT_SUFX": ".zip" if "zip" in self._uses else tar.get(kind, f".tar.{kind}"),
            "GH_ACCOUNT": name,
            "GH_PROJECT": name,
        }
        makefile.values = framework | makefile.values

    def _recipe_version(self) -> str:
        """FreeBSD allows 1_2 and g20240101."""
        if "$" in self._version:
            raise InputError(f"the version, {self._version}, needs make's variables", "write it out in the Makefile")
        version = re.sub(r"^\D+", "", re.sub(r"[^A-Za-z0-9+.~-]", ".", self._version)) or "0"
        self.notes += [f"the version {self._version} is written {version}"] * (version != self._version)
        return version

    def _option_names(self) -> list[str]:
        make = self._make
        names = make.words("OPTIONS_DEFINE")
        for kind in ("GROUP", "MULTI", "RADIO", "SINGLE"):
            for group in make.words(f"OPTIONS_{kind}"):
                names += (members := make.words(f"OPTIONS_{kind}_{group}"))
                self.notes += [f"OPTIONS_{kind}={group}: any of {' '.join(members)} can be on"] * (kind != "GROUP")
        odd = [name for name in names if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)]
        self.notes += [f"the option {name}: a name starts with a letter" for name in odd]
        return [name for name in names if name not in odd]

    def plist(self, lines: list[str]) -> list[str]:
        """With PLIST_FILES, and what PLIST_SUB sets."""
        values = dict(word.partition("=")[::2] for word in self._plain("PLIST_SUB"))
        lines = [*self._plain("PLIST_FILES"), *lines]
        return [re.sub(r"%%(\w+)%%", lambda match: values.get(match[1], match[0]), line) for line in lines]

    def recipe(self) -> Mapping:
        make = self._make
        uses = next((system for name, system in _SYSTEMS.items() if name in self._uses), None)
        no_make = "NO_BUILD" in make.values or "USE_PYTHON" in make.values
        uses = uses or ("autotools" if make.get("GNU_CONFIGURE") else None if no_make else "make")
        depends = self._depends("")
        depends["build"] = sorted({"g++", *depends["build"], *(_TOOLS[name] for name in self._uses if name in _TOOLS)})
        self.notes += [f"USES={name}" for name in self._uses if name not in (*_SYSTEMS, *_TOOLS, *_NEEDLESS)]
        testing = "testing" in self._uses.get("cmake", "")
        args = self._arguments("") + (self._switches("CMAKE_TESTING") if testing else [])
        recipe = {
            "name": port_name(self._name),
            "version": self._recipe_version(),
            "revision": make.get("PORTREVISION"),
            "comment": make.get("COMMENT"),
            "www": (make.words("WWW") or [""])[0],
            "license": make.get("LICENSE"),
            "maintainer": make.get("MAINTAINER"),
            "source": self._sources(),
            "uses": uses,
            "depends": depends,
            "options": {name: self._option(name) for name in self._option_names()},
            "configure": {"args": args},
            "tests": [{"name": "upstream", "runner": "ctest"}] if testing else [],
        }
        make.read |= {"USE_LDCONFIG", "OPTIONS_SUB", "PLIST_FILES", "PLIST_SUB"}
        self.notes += make.unread()
        return dict(_tidy(recipe))

    def _versioned(self, text: str) -> str:
        kept = re.fullmatch(VERSION, self._version)
        return re.sub(version_pattern(self._version), "${version}", text) if kept else text

    def _sources(self) -> list[Mapping]:
        sites = self._make.words("MASTER_SITES")
        if "PYPI" in sites:
            return [{"pypi": self._name}, *self._from_github(default=False)]
        default = self._make.get("USE_GITHUB") not in ("", "nodefault")
        usual = [] if default else [self._make.expand("${DISTNAME}${EXTRACT_SUFX}")]
        files = self._make.words("DISTFILES") or usual
        found, others = self._from_github(default=default), self._from_sites(sites, files)
        return found + others if default else others + found

    def _from_sites(self, sites: list[str], files: list[str]) -> list[Mapping]:
        """A site and a file can end in :group, which ties them together."""
        folder = self._make.get("MASTER_SITE_SUBDIR")
        groups: dict[str, list[str]] = {}
        for site in sites:
            match = re.fullmatch(r"(https?://[^$]+/)(?::([\w,]+))?", site.replace("%SUBDIR%", folder))
            if match is None:
                self.notes.append(f"MASTER_SITES={site}: give its URL")
                continue
            for group in (match[2] or "DEFAULT").split(","):
                groups.setdefault(group, []).append(match[1])
        sources: list[Mapping] = []
        for file, _, group in (word.partition(":") for word in files if sites):
            urls = [site + file for site in groups.get(group or "DEFAULT", ())]
            if urls and "$" not in file and not any(map(url_fault, urls)):
                sources.append({"url": list(map(self._versioned, urls))})
            else:
                self.notes.append(f"the distfile {file}: add it to `source:`")
        return sources

    def _from_github(self, *, default: bool) -> list[Mapping]:
        """Each group is an archive. GH_TUPLE says in one word what the other variables say in several."""
        usual = {"GH_ACCOUNT": self._name, "GH_PROJECT": self._name, "GH_TAGNAME": self._tag, "GH_SUBDIR": ""}
        groups: dict[str, dict[str, str]] = {"DEFAULT": {}} if default else {}
        for key in usual if self._make.get("USE_GITHUB") else ():
            for value, _, names in (word.partition(":") for word in self._make.words(key)):
                for group in names.split(",") if names else ["DEFAULT"] * default:
                    groups.setdefault(group, {})[key] = value
        for number, word in enumerate(self._make.words("GH_TUPLE")):
            if match := re.fullmatch(r"([^:]+):([^:]+):([^:]+)(?::([^/]*)(?:/(.+))?)?", word):
                group = f"{match[4]} {number}" if match[4] else "DEFAULT"
                groups[group] = dict(zip(usual, (*match.group(1, 2, 3), match[5] or ""), strict=True))
            else:
                self.notes.append(f"GH_TUPLE={word}")
        sources = []
        for group, given in groups.items():
            account, project, tag, into = (usual | given).values()
            if "$" in account + project + tag + into:
                self.notes.append(f"the GitHub archive {account}/{project} {tag}: it needs make's variables")
                continue
            main = group == "DEFAULT"
            source = {"github": f"{account}/{project}", "tag": self._versioned(tag) if main else tag}
            # FreeBSD unpacks a further archive beside the source, for the port's own targets to move.
            source["into"] = into or ("" if main else project)
            self.notes += [f"{account}/{project} is unpacked into {project}/"] * (not main and not into)
            start, end = f"{account}-{project}-", f"{re.sub('[/+]', '-', tag)}_GH0.tar.gz"
            named = [file for file in self._distfiles if file.startswith(start) and file.endswith(end)]
            if named and f"{start}{tag.replace('/', '-')}_GH0.tar.gz" not in named:
                source["file"] = self._versioned(named[0]) if main else named[0]
            sources.append(source)
        return sources

    def _depends(self, prefix: str) -> dict[str, list[str]]:
        depends: dict[str, list[str]] = {kind: [] for kind in _KINDS}
        for kind in _KINDS:
            for word in self._make.words(variable := f"{prefix}{kind.upper()}_DEPENDS"):
                origin = next((part for part in word.split(":")[1:] if "/" in part), word).partition("@")[0]
                if origin in self._origins:
                    depends[kind].append(origin)
                elif packages := DEBIAN.get(origin.rpartition("/")[2]):
                    depends[kind] += packages.split()
                else:
                    self.notes.append(f"{variable}={word}: name Debian's package for {origin}")
        return {kind: sorted(set(names)) for kind, names in depends.items()}

    def _plain(self, variable: str) -> list[str]:
        words = self._make.words(variable)
        self.notes += [f"{variable}={word}: it needs make's variables" for word in words if "$" in word]
        return [word for word in words if "$" not in word]

    def _switches(self, stem: str) -> list[str]:
        return [f"-D{name}={value}" for value in ("ON", "OFF") for name in self._plain(f"{stem}_{value}")]

    def _arguments(self, prefix: str) -> list[str]:
        given = [word for key in ("CMAKE_ARGS", "MESON_ARGS", "CONFIGURE_ARGS") for word in self._plain(prefix + key)]
        return given + self._switches("CMAKE")

    def _option(self, name: str) -> Mapping:
        on, off = (
            [word for tool in ("CMAKE", "CONFIGURE", "MESON") for word in self._plain(f"{name}_{tool}_{side}")]
            for side in ("ON", "OFF")
        )
        for key, yes, no in (
            ("CMAKE_BOOL", "-D{}=ON", "-D{}=OFF"),
            ("CMAKE_BOOL_OFF", "-D{}=OFF", "-D{}=ON"),
            ("CONFIGURE_ENABLE", "--enable-{}", "--disable-{}"),
            ("CONFIGURE_WITH", "--with-{}", "--without-{}"),
            ("MESON_TRUE", "-D{}=true", "-D{}=false"),
            ("MESON_ENABLED", "-D{}=enabled", "-D{}=disabled"),
        ):
            words = self._plain(f"{name}_{key}")
            on, off = on + list(map(yes.format, words)), off + list(map(no.format, words))
        return {
            "description": re.sub(r"\$\{(\w+)_DESC\}", r"\1", self._make.get(f"{name}_DESC")) or name,
            "default": "true" if name in self._make.words("OPTIONS_DEFAULT") else "",
            "on": {"depends": self._depends(f"{name}_"), "args": on},
            "off": {"args": off},
        }
