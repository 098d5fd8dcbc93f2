"""The default method: the cleaned 3D signal, compared neuropil by neuropil."""

from brainseek.methods.pattern.method import Pattern

__all__ = ["Pattern"]
