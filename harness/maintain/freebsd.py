"""Translates a FreeBSD port into a recipe."""

import re
from collections.abc import Collection
from typing import Any

from harness.errors import InputError
from harness.maintain.makefile import Makefile
from harness.maintain.new import port_name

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
    def __init__(self, makefile: Makefile, origins: Collection[str], distfiles: list[str]) -> None:
        self._make, self._origins, self._distfiles = makefile, origins, distfiles
        self.notes = makefile.left_out
        name, version = makefile.get("PORTNAME"), makefile.get("DISTVERSION") or makefile.get("PORTVERSION")
        if not name or not version:
            raise InputError(
                "the Makefile sets no PORTNAME, or no DISTVERSION or PORTVERSION", "give a port's own folder"
            )
        self._name, self._version = name, version
        self._tag = makefile.get("DISTVERSIONPREFIX") + version + makefile.get("DISTVERSIONSUFFIX")
        known = {"PREFIX": "/usr/local", "LOCALBASE": "/usr/local", "DISTVERSIONFULL": self._tag}
        makefile.values = known | {"DISTVERSION": version, "PORTVERSION": version} | makefile.values
        self._uses = {word.partition(":")[0]: word.partition(":")[2] for word in makefile.words("USES")}
        self.origin = f"{(makefile.words('CATEGORIES') or ['misc'])[0]}/{port_name(name)}"

    def recipe(self) -> Mapping:
        make = self._make
        uses = next((system for name, system in _SYSTEMS.items() if name in self._uses), None)
        uses = uses or ("autotools" if make.get("GNU_CONFIGURE") else "make")
        depends = self._depends("")
        depends["build"] = sorted({"g++", *depends["build"], *(_TOOLS[name] for name in self._uses if name in _TOOLS)})
        self.notes += [f"USES={name}" for name in self._uses if name not in (*_SYSTEMS, *_TOOLS, *_NEEDLESS)]
        testing = "testing" in self._uses.get("cmake", "")
        args = self._arguments("") + (self._switches("CMAKE_TESTING") if testing else [])
        recipe = {
            "name": port_name(self._name),
            "version": self._version,
            "revision": make.get("PORTREVISION"),
            "comment": make.get("COMMENT"),
            "www": (make.words("WWW") or [""])[0],
            "license": make.get("LICENSE"),
            "maintainer": make.get("MAINTAINER"),
            "source": self._sources(),
            "uses": uses,
            "depends": depends,
            "options": {name: self._option(name) for name in make.words("OPTIONS_DEFINE")},
            "configure": {"args": args},
            "tests": [{"name": "upstream", "runner": "ctest"}] if testing else [],
        }
        make.read |= {"USE_LDCONFIG", "OPTIONS_SUB", "PLIST_FILES"}
        self.notes += make.unread()
        return dict(_tidy(recipe))

    def _versioned(self, text: str) -> str:
        return text.replace(self._version, "${version}")

    def _sources(self) -> list[Mapping]:
        make = self._make
        sources: list[Mapping] = []
        if make.get("USE_GITHUB") and make.get("USE_GITHUB") != "nodefault":
            account, project, tag = (
                next((word for word in make.words(key) if ":" not in word), default)
                for key, default in (("GH_ACCOUNT", self._name), ("GH_PROJECT", self._name), ("GH_TAGNAME", self._tag))
            )
            source = {"github": f"{account}/{project}", "tag": self._versioned(tag)}
            if (file := f"{account}-{project}-{self._tag}-{tag}_GH0.tar.gz") in self._distfiles:
                source["file"] = self._versioned(file)
            sources.append(source)
        elif "PYPI" in make.words("MASTER_SITES"):
            sources.append({"pypi": self._name})
        elif sites := make.words("MASTER_SITES"):
            ending = ".zip" if "zip" in self._uses else f".tar.{self._uses.get('tar') or 'gz'}".replace("bzip2", "bz2")
            name = make.get("DISTNAME", f"{self._name}-{self._tag}") + make.get("EXTRACT_SUFX", ending).replace(
                ".tar.tgz", ".tgz"
            )
            urls = [site for site in sites if re.fullmatch(r"https?://[^$]+/", site)]
            self.notes += [f"MASTER_SITES={site}: give its URL" for site in sites if site not in urls]
            for file in (make.words("DISTFILES") or [name]) if urls else ():
                sources.append({"url": [self._versioned(url + file) for url in urls]})
        for word in make.words("GH_TUPLE"):
            if match := re.fullmatch(r"([^:]+):([^:]+):([^:]+)(?::[^/]*(?:/(.+))?)?", word):
                sources.append({"github": f"{match[1]}/{match[2]}", "tag": match[3], "into": match[4]})
            else:
                self.notes.append(f"GH_TUPLE={word}")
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
            "description": self._make.get(f"{name}_DESC") or name,
            "default": "true" if name in self._make.words("OPTIONS_DEFAULT") else "",
            "on": {"depends": self._depends(f"{name}_"), "args": on},
            "off": {"args": off},
        }
