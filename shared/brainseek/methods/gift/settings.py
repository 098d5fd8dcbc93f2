"""The paper's seven configurations, and what else a collection can choose."""

from typing import Literal, NamedTuple, Self

from pydantic import Field, FiniteFloat, model_validator

from brainseek.methods.base import MethodSettings


class Preset(NamedTuple):
    hues: int
    saturations: int
    values: int
    greys: int
    directions: int
    scales: int

    @property
    def colours(self) -> int:
        """The size of the palette."""
        return self.greys + self.hues * self.saturations * self.values


PRESETS = {
    "gift1": Preset(18, 3, 3, 4, 4, 3),
    "gift2": Preset(6, 3, 3, 32, 4, 3),
    "gift3": Preset(6, 3, 3, 64, 4, 3),
    "gift4": Preset(6, 2, 3, 128, 4, 3),
    "gift5": Preset(6, 2, 2, 200, 4, 3),
    "gift6": Preset(6, 3, 3, 64, 6, 3),
    "gift7": Preset(6, 3, 3, 64, 6, 5),
}


class GiftSettings(MethodSettings):
    preset: Literal["gift1", "gift2", "gift3", "gift4", "gift5", "gift6", "gift7"] = "gift3"
    bands: Literal["deciles", "fixed"] = Field(
        "deciles", description="Whether the bands of texture strength are cut at the collection's deciles, or as GIFT's"
    )
    window: tuple[FiniteFloat, FiniteFloat] | None = Field(
        None, description="The values of black and white in a grey image. Without it, 8 bits or a deeper image's range"
    )

    @model_validator(mode="after")
    def _window_is_open(self) -> Self:
        if self.window and self.window[0] >= self.window[1]:
            raise ValueError("the window is (black, white), and black must be the lower value")
        return self
