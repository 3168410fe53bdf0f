"""Mechanical checks, which need no model."""
