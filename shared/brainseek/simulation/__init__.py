"""A small fly-like screen, drawn from nothing, for the demo and for tests. None of it is real data."""

from brainseek.simulation.anatomy import simulated_space
from brainseek.simulation.files import write_screen
from brainseek.simulation.screen import Screen

__all__ = ["Screen", "simulated_space", "write_screen"]
