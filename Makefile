PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
RUNTIME := .venv/.runtime
DEV := .venv/.dev

.PHONY: demo test lint test-python oracles programs conformance

demo: $(RUNTIME)
	@$(BIN)/python examples/demo.py

# Steps that keep only one core busy run side by side.
test:
	$(MAKE) --jobs 2 lint programs
	$(MAKE) test-python
	$(MAKE) --jobs 2 test-web test-wasm edge-bundle
	$(MAKE) test-edge

# One after the other, since apt cannot run twice at once.
programs: oracles
	$(MAKE) chromium

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Tests compare with these programs on DocBook and XHTML, and skip where apt cannot install them.
oracles:
	@test -d /usr/share/xml/docbook/schema/dtd -a -d /usr/share/xml/w3c-sgml-lib || oracle=missing; \
	sh wasm-build/require.sh "xmllint and the DocBook and XHTML DTDs" \
		"libxml2-utils docbook-xml w3c-sgml-lib" "$${oracle:-xmllint}" || true
	@test -d /usr/share/xml/docbook/schema/rng || oracle=missing; \
	sh wasm-build/require.sh "Jing and the DocBook 5 schemas" "jing docbook5-xml" "$${oracle:-jing}" || true
	@test -d /usr/share/xml/docbook/stylesheet/docbook-xsl -a -d /usr/share/nmap || oracle=missing; \
	sh wasm-build/require.sh "xsltproc and published stylesheets" \
		"xsltproc docbook-xsl nmap-common" "$${oracle:-xsltproc}" || true

test-python: $(DEV) oracles
	$(BIN)/pytest -n 2 --dist loadfile --ignore tests/wasm --ignore tests/edge --ignore tests/protocol

CASES ?= ../shared/w3c
conformance: $(DEV)
	$(BIN)/python -m tests.conformance.runner --jobs 2 $(CASES)
	$(BIN)/python -m tests.validation.xsd.fast_coverage $(CASES)
	$(BIN)/python -m tests.conformance.samples --jobs 2 $(CASES)
	$(BIN)/python -m tests.validation.schematron.corpus
	$(BIN)/python -m tests.xslt.published

$(RUNTIME): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

$(DEV): $(RUNTIME)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# Each part of the project keeps its own targets beside it.
include $(wildcard wasm-build/rules.mk) $(filter-out wasm-build/rules.mk,$(wildcard */rules.mk))
