"""An adapter for each API. Each makes one attempt."""
