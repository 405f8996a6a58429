PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
RUNTIME := .venv/.runtime
DEV := .venv/.dev

.PHONY: demo test lint test-python conformance

demo: $(RUNTIME)
	@$(BIN)/python examples/demo.py

test: lint test-python test-wasm test-web test-edge

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-python: $(DEV)
	$(BIN)/pytest -n 2 --dist loadfile --ignore tests/wasm --ignore tests/edge --ignore tests/protocol

CASES ?= ../shared/w3c
conformance: $(DEV)
	$(BIN)/python -m tests.conformance.runner --jobs 2 $(CASES)
	$(BIN)/python -m tests.schema.fast_coverage $(CASES)

$(RUNTIME): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

$(DEV): $(RUNTIME)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# Each part of the project keeps its own targets beside it.
include $(wildcard wasm-build/rules.mk) $(filter-out wasm-build/rules.mk,$(wildcard */rules.mk))
