"""Data sets: rows of model output."""
