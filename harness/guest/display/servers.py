"""The table of display servers."""

from dataclasses import dataclass, field

WIDTH, HEIGHT = 1920, 1080


@dataclass(frozen=True, kw_only=True)
class Server:
    packages: tuple[str, ...]
    script: str  # it runs in an empty $XDG_RUNTIME_DIR, and prints a line once programs can connect
    variable: str  # it tells programs where the server is
    address: str  # its value, made of that `line` and that `folder`
    env: dict[str, str] = field(default_factory=dict)  # more for the programs
    surfaces: tuple[str, ...]  # a driver needs one of these extensions to present on it


# Each window gets the size that it asks for, with no frame.
_SWAY = f"""
cat > config <<'END'
xwayland disable
swaybg_command -
swaynag_command -
output * mode {WIDTH}x{HEIGHT}
default_border none
default_floating_border none
floating_minimum_size -1 x -1
floating_maximum_size -1 x -1
for_window [all] floating enable
exec echo $WAYLAND_DISPLAY > $XDG_RUNTIME_DIR/ready
END
mkfifo ready
cat ready 2> /dev/null &
export WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1
sway --unsupported-gpu --config config >&2 || kill $!
"""

SERVERS = {
    "x11": Server(
        packages=("xvfb",),
        # Without -noreset, it turns programs away for a moment whenever the last one has left.
        script=f"exec Xvfb -displayfd 3 -screen 0 {WIDTH}x{HEIGHT}x24 -nolisten tcp -noreset 3>&1 >&2",
        variable="DISPLAY",
        address=":{line}",
        env={"XDG_SESSION_TYPE": "x11"},
        surfaces=("VK_KHR_xcb_surface", "VK_KHR_xlib_surface"),
    ),
    "wayland": Server(
        packages=("sway",),
        script=_SWAY,
        variable="WAYLAND_DISPLAY",
        address="{folder}/{line}",
        env={"XDG_SESSION_TYPE": "wayland"},
        surfaces=("VK_KHR_wayland_surface",),
    ),
}
