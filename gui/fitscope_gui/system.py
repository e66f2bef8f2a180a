"""Finds out whether Linux has what Qt needs. Qt itself would abort with a riddle."""

import ctypes
import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

DEBIAN_PACKAGES = (
    "libgl1 libegl1 libglib2.0-0 libfontconfig1 libfreetype6 libdbus-1-3 libxkbcommon0 libx11-6 "
    "libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 "
    "libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-shm0 libxcb-sync1 libxcb-util1 "
    "libxcb-xfixes0 libxcb-xkb1 fonts-dejavu-core"
)
_INSTALL_LINES = {
    "apt-get": f"sudo apt-get update && sudo apt-get install -y {DEBIAN_PACKAGES}",
    "dnf": "sudo dnf install -y libglvnd-glx libglvnd-egl glib2 fontconfig dbus-libs libxkbcommon-x11 "
    "libX11-xcb xcb-util-cursor xcb-util-wm xcb-util-keysyms dejavu-sans-fonts",
    "pacman": "sudo pacman -S --needed libglvnd glib2 fontconfig dbus libxkbcommon-x11 xcb-util-cursor "
    "xcb-util-wm xcb-util-keysyms ttf-dejavu",
}


def why_qt_cannot_start() -> str:
    """What is missing and the line that installs it, or "" if all is there."""
    spec = find_spec("PySide6")
    if sys.platform != "linux" or spec is None or spec.origin is None:
        return ""
    platform = os.environ.get("QT_QPA_PLATFORM", "").split(":")[0]
    if not platform and not os.environ.get("WAYLAND_DISPLAY"):
        if not os.environ.get("DISPLAY"):
            return "Fitscope's window needs a screen, and DISPLAY is not set. Without one, use fitscope-fit."
        platform = "xcb"
    qt = Path(spec.origin).parent / "Qt"
    for library in (qt / "lib" / "libQt6Widgets.so.6", qt / "plugins" / "platforms" / f"libq{platform}.so"):
        try:
            if library.exists():
                ctypes.CDLL(str(library))
        except OSError as error:
            tool = next(filter(shutil.which, _INSTALL_LINES), "apt-get")
            return f"Qt needs a system library ({error}).\nInstall them all with:\n\n{_INSTALL_LINES[tool]}"
    return ""
