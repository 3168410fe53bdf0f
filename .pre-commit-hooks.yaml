- id: jurat
  name: Jurat
  description: Review each staged file against a rubric, as its own artifact.
  entry: jurat batch --failures-only
  language: python
  types: [markdown]
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
  # One process runs the files concurrently, within each provider's limits.
  require_serial: true
