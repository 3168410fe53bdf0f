"""One review: its job, its panel, its plan, the passes, and the runner."""
