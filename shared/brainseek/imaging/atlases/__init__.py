"""Atlases as they come, turned into spaces."""

from brainseek.imaging.atlases.blocks import block_space
from brainseek.imaging.atlases.fetching import fetch_atlas
from brainseek.imaging.atlases.known import KNOWN_SPACES, KnownSpace, known_grid, known_space
from brainseek.imaging.atlases.reading import read_atlas

__all__ = ["KNOWN_SPACES", "KnownSpace", "block_space", "fetch_atlas", "known_grid", "known_space", "read_atlas"]
