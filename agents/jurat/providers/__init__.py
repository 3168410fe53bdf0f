"""Model access: one adapter per API, with retries, limits, storage and cost written once above them."""
