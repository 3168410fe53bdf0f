PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install

# A pass from the embedded models waits for a person, which is exit code 4.
demo: .venv/.local
	$(BIN)/jurat review fixtures/design-checklist/complete.md --rubric design-checklist || test $$? -eq 4

install: .venv/.local

test: .venv/.dev
	$(BIN)/jurat test
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.local: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[local]"
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[local,dev]"
	touch $@ .venv/.local
