"""From findings to a verdict. Pure: no I/O, no providers, exact arithmetic."""
