"""What `uses:` supplies. A phase's `args` reach its script as "$@"."""

from typing import NamedTuple


class BuildSystem(NamedTuple):
    packages: tuple[str, ...]
    scripts: dict[str, str]
    tools: dict[str, str]  # the programs that a suite may call, each with its package


# Meson builds what only tests need when they are run, and by then the build is over.
MESON_TEST_PROGRAMS = 'ninja -C "$BUILDDIR" -j "$JOBS" meson-test-prereq'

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
}
