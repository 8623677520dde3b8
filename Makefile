PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest

# Tests start many interpreters, which are slow to load libraries that were never compiled.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo notebook test test-slow test-lowest lint wheel bench schemas

demo: .venv/installed-dev
	$(BIN)/graphphon demo demo

notebook: .venv/installed-dev
	$(BIN)/jupyter lab notebooks

test: .venv/installed-dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m "not slow"

test-slow: .venv/installed-dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m slow

# The quick tests again, with every dependency at the lower bound that pyproject.toml declares.
test-lowest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct \
		--editable ".[align,cluster,cypher,test]"
	$(LOWEST)/bin/pytest -q -n 2 --dist worksteal -m "not slow and not real_data"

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
