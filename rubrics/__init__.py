"""Built-in rubrics, shipped as `jurat.rubrics`."""
