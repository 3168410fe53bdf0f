"""JSON Schemas generated from the models, shipped as `jurat.schemas`."""
