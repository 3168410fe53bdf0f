"""Prompt templates, shipped as `jurat.prompts`."""
