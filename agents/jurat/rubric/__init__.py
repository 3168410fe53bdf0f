"""What a review asks: the rubric model, its loading and composition, and foreign formats."""
