# Checks of the servers that need more time or more tools than `test-python` has.

.PHONY: load mcp-conformance test-platforms

load: $(DEV)
	$(BIN)/python -m tests.load.run

mcp-conformance: $(DEV) edge-bundle
	$(BIN)/pytest tests/protocol tests/edge/test_conformance.py

# Other Pythons, Wine and Firefox. For one of them: make test-platforms ARGS=wine
test-platforms: $(DEV) web
	@command -v micromamba >/dev/null || { echo "Please install micromamba." >&2; exit 1; }
	@sh wasm-build/require.sh "Wine, MinGW and Firefox" \
		"wine wine64 gcc-mingw-w64-x86-64-win32 firefox-esr" wine x86_64-w64-mingw32-gcc firefox-esr
	$(BIN)/python -m tests.platforms.run $(ARGS)
