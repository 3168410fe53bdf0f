"""A review beside earlier ones of its artifact: what has changed, and what carries over."""
