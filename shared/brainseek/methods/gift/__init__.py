"""medGIFT (Müller and others): colour and Gabor features of 2D images in an inverted file, with relevance feedback."""

from brainseek.methods.gift.method import Gift
from brainseek.methods.gift.settings import PRESETS, GiftSettings

__all__ = ["PRESETS", "Gift", "GiftSettings"]
