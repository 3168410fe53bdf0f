"""Many reviews at once: batches, fixtures and probes."""
