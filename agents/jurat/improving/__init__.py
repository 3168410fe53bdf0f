"""Proposing a better rubric from the verdicts and scores that people gave."""
