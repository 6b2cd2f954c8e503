"""What `uses:` supplies. A phase's `args` reach its script as "$@"."""

from typing import NamedTuple


class BuildSystem(NamedTuple):
    packages: tuple[str, ...]
    scripts: dict[str, str]
    tools: dict[str, str]  # the programs that a suite may call, each with its package
    run: tuple[str, ...] = ()  # the packages without which its products cannot be used


# Meson builds what only tests need when they are run, and by then the build is over.
MESON_TEST_PROGRAMS = 'ninja -C "$BUILDDIR" -j "$JOBS" meson-test-prereq'

WHEELS = "wheels"  # the folder in $BUILDDIR that gets the wheel
# The Debian packages of the programs that a Python build backend calls.
BACKEND_TOOLS = {
    "scikit_build_core": ("cmake", "ninja-build"),
    "mesonpy": ("ninja-build", "patchelf"),
    "maturin": ("cargo",),
}
# Each backend works in $BUILDDIR. A source has no .git, so backends that ask git for the version get the recipe's.
# CMake and meson would put DESTDIR before the folder in which a backend gathers the wheel.
_BUILD_WHEEL = rf"""unset DESTDIR
rm -rf "$BUILDDIR/{WHEELS}" "$BUILDDIR/setuptools/lib"
printf '[build]\nbuild_base = %s/setuptools\nbuild_lib = %s/setuptools/lib\n' "$BUILDDIR" "$BUILDDIR" >/tmp/setup.cfg
: "${{DIST_EXTRA_CONFIG=/tmp/setup.cfg}}" "${{CARGO_TARGET_DIR=$BUILDDIR/cargo}}"
: "${{SETUPTOOLS_SCM_PRETEND_VERSION=$PORTVERSION}}" "${{PDM_BUILD_SCM_VERSION=$PORTVERSION}}"
export DIST_EXTRA_CONFIG CARGO_TARGET_DIR SETUPTOOLS_SCM_PRETEND_VERSION PDM_BUILD_SCM_VERSION
export CMAKE_BUILD_PARALLEL_LEVEL="$JOBS" CARGO_BUILD_JOBS="$JOBS" CARGO_NET_OFFLINE=true
touch "$BUILDDIR/arguments"
xargs -0 -a "$BUILDDIR/arguments" python3 -P -m build --wheel --no-isolation --outdir "$BUILDDIR/{WHEELS}" \
  -Cbuild-dir="$BUILDDIR/backend" "$@"
"""

BUILD_SYSTEMS = {
    "cmake": BuildSystem(
        ("cmake", "ninja-build"),
        {
            "configure": 'cmake -S . -B "$BUILDDIR" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib '
            '-DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX" "$@"',
            "build": 'cmake --build "$BUILDDIR" -j "$JOBS" "$@"',
            "stage": 'cmake --install "$BUILDDIR" --strip "$@"',
        },
        {"cmake": "cmake", "ctest": "cmake", "ninja": "ninja-build"},
    ),
    "meson": BuildSystem(
        ("meson", "ninja-build"),
        {
            "configure": 'meson setup --prefix="$PREFIX" --libdir=lib --buildtype=release --wrap-mode=nodownload '
            '"$@" "$BUILDDIR"',
            "build": 'meson compile -C "$BUILDDIR" -j "$JOBS" "$@"',
            "stage": 'meson install -C "$BUILDDIR" --no-rebuild --strip "$@"',
        },
        {"meson": "meson", "ninja": "ninja-build"},
    ),
    "autotools": BuildSystem(
        ("autoconf", "automake", "libtool", "make"),
        {
            "configure": '[ -f configure ] || autoreconf -fi\nsh ./configure --prefix="$PREFIX" "$@"',
            "build": 'make -j "$JOBS" "$@"',
            "stage": 'make install DESTDIR="$DESTDIR" "$@"',
        },
        {"make": "make"},
    ),
    "make": BuildSystem(
        ("make",),
        {
            "build": 'make -j "$JOBS" PREFIX="$PREFIX" "$@"',
            "stage": 'make install DESTDIR="$DESTDIR" PREFIX="$PREFIX" "$@"',
        },
        {"make": "make"},
    ),
    "python": BuildSystem(
        ("python3", "python3-build", "python3-installer"),
        {
            # A backend configures and builds in one call, so the arguments wait for that.
            "configure": r"""for word; do printf '%s\0' "$word"; done >"$BUILDDIR/arguments" """.strip(),
            "build": _BUILD_WHEEL,
            "stage": 'python3 -P -m installer --destdir "$DESTDIR" --no-compile-bytecode "$@" '
            f'"$BUILDDIR"/{WHEELS}/*.whl',
        },
        {},
        run=("python3",),
    ),
}
