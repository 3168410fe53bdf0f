"""The three passes: extract evidence, score it, challenge the scores."""
