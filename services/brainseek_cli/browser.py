"""The user's web browser."""

import os
import sys


def open_in_browser(link: str) -> None:
    """Does nothing without a screen, where Python would start a text browser in this terminal and use the link up."""
    import webbrowser

    if sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        webbrowser.open(link)
