"""Rebuilds the shipped model. Not part of the wheel."""
