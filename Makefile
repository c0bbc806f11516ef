# Every target sets up .venv by itself. Pick the interpreter with `make PYTHON=python3.12 ...`.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: setup demo test test-slow lint format docs picture promises bundle installs lock

setup: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/hypotree demo

test: $(INSTALLED)
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

test-slow: $(INSTALLED)
	$(BIN)/pytest -n auto --dist worksteal -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: $(INSTALLED)
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .

docs: $(INSTALLED)
	$(BIN)/python -m dev.reference

picture: $(INSTALLED)
	$(BIN)/python -m dev.picture

promises: $(INSTALLED)
	$(BIN)/python -m dev.surface

bundle: $(INSTALLED)
	$(BIN)/python -m dev.bundle

# From a wheel and from a git URL, or only SOURCES=wheel.
installs: $(INSTALLED)
	$(BIN)/python -m dev.install $(SOURCES)

# Existing pins stay unless pyproject.toml rules them out. Delete the lock to upgrade them all.
lock: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock

$(INSTALLED): pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet --requirement requirements.lock --editable .
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("hypotree needs Python 3.11 or later: set PYTHON" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)
