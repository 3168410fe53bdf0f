"""Choosing which of people's earlier verdicts a review is shown."""
