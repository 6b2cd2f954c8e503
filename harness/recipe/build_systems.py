"""What `uses:` supplies. A phase's `args` reach its script as "$@"."""

from typing import NamedTuple


class BuildSystem(NamedTuple):
    packages: tuple[str, ...]
    scripts: dict[str, str]


BUILD_SYSTEMS = {
    "cmake": BuildSystem(
        ("cmake", "ninja-build"),
        {
            "configure": 'cmake -S . -B "$BUILDDIR" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib '
            '-DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX" "$@"',
            "build": 'cmake --build "$BUILDDIR" -j "$JOBS" "$@"',
            "stage": 'cmake --install "$BUILDDIR" --strip "$@"',
        },
    ),
    "meson": BuildSystem(
        ("meson", "ninja-build"),
        {
            "configure": 'meson setup --prefix="$PREFIX" --libdir=lib --buildtype=release --wrap-mode=nodownload '
            '"$@" "$BUILDDIR"',
            "build": 'meson compile -C "$BUILDDIR" -j "$JOBS" "$@"',
            "stage": 'meson install -C "$BUILDDIR" --no-rebuild --strip "$@"',
        },
    ),
    "autotools": BuildSystem(
        ("autoconf", "automake", "libtool", "make"),
        {
            "configure": '[ -f configure ] || autoreconf -fi\nsh ./configure --prefix="$PREFIX" "$@"',
            "build": 'make -j "$JOBS" "$@"',
            "stage": 'make install DESTDIR="$DESTDIR" "$@"',
        },
    ),
    "make": BuildSystem(
        ("make",),
        {
            "build": 'make -j "$JOBS" PREFIX="$PREFIX" "$@"',
            "stage": 'make install DESTDIR="$DESTDIR" PREFIX="$PREFIX" "$@"',
        },
    ),
}
