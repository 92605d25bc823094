PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
RUNNABLE := .venv/runnable
INSTALLED := .venv/installed
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
BENCHMARKS := search index ridge_grid reading word2vec workflow cannot_link commands stages millions

.PHONY: run install test lint format docs schema bench

run: $(RUNNABLE)
	$(BIN)/python -m snakemake --cores $(CORES)

install: $(INSTALLED)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hubless needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

$(RUNNABLE): pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ $(RUNNABLE)

# Tests run side by side, so each takes one thread.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

format: $(INSTALLED)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	$(BIN)/snakefmt Snakefile workflow

docs: $(INSTALLED)
	$(BIN)/mkdocs build

schema: $(INSTALLED)
	$(BIN)/python -c 'import json; from hubless.pipeline.config import Config; print(json.dumps(Config.model_json_schema(), indent=1))' > workflow/schemas/config.schema.json

bench: $(INSTALLED)
	set -e; for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python -m benchmarks.$$name; done
