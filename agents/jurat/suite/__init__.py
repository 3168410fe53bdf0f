"""Fixtures: artifacts with expected results, recorded once and replayed in CI."""
