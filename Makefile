PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo notebook test lint wheel bench schemas

demo: .venv/installed-dev
	$(BIN)/graphphon demo demo

notebook: .venv/installed-dev
	$(BIN)/jupyter lab notebooks

test: .venv/installed-dev
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel:
	$(PYTHON) -m tests.installation

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks

schemas: .venv/installed-dev
	$(BIN)/python -m schemas.publish

.venv/installed-%: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable ".[$*]"
	touch $@
