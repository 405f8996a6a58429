# Checks of the servers that need more time or more tools than `test-python` has.

.PHONY: load mcp-conformance

load: $(DEV)
	$(BIN)/python -m tests.load.run

mcp-conformance: $(DEV) edge-bundle
	$(BIN)/pytest tests/protocol tests/edge/test_conformance.py
