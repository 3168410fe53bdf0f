"""The stamped record of a review: building, saving and validating it."""
