"""The three directions in which a volume is shown."""

from typing import Literal, TypeAlias

View: TypeAlias = Literal["front", "top", "side"]

# The line of sight, the picture's rows and its columns. Dorsal stays up in the side view.
VIEW_AXES: dict[View, list[int]] = {"front": [0, 1, 2], "top": [1, 0, 2], "side": [2, 1, 0]}
