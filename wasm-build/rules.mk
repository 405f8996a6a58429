# The WebAssembly engine, and the toolchain of every TypeScript folder.

TOOLCHAIN := wasm-build/node_modules/.installed
ENGINE := build/engine/.built

export PATH := $(CURDIR)/wasm-build/node_modules/.bin:$(PATH)
# Found on PATH unless set. The last resort is where apt will put them.
export CHROMIUM ?= $(shell command -v chromium || command -v google-chrome || echo /usr/bin/chromium)
export CHROMEDRIVER ?= $(shell command -v chromedriver || echo /usr/bin/chromedriver)

# `$(ONE_AT_A_TIME) COMMAND` runs a shell command and stamps the target. Runs of make take turns.
ONE_AT_A_TIME = $(PYTHON) wasm-build/one_at_a_time.py $@ '$^'

LINT_TYPESCRIPT := tsc && eslint . && prettier --check --log-level warn .

WHEELS := build/wheels/.downloaded
# Folders are listed so that a deleted file counts as a change.
ENGINE_SOURCES := $(shell find src/oxml_mcp -name native -prune -o -name gateway -prune -o -name __pycache__ -prune -o -print)

.PHONY: engine chromium lint-wasm test-wasm bench-wasm

engine: $(ENGINE)

chromium:
	@sh wasm-build/require.sh "Chromium and ChromeDriver (or set CHROMIUM and CHROMEDRIVER)" \
		"chromium chromium-driver" "$(CHROMIUM)" "$(CHROMEDRIVER)"

lint-wasm: $(TOOLCHAIN) $(DEV)
	cd wasm-build && $(LINT_TYPESCRIPT)

test-wasm: lint-wasm $(ENGINE) $(DEV) chromium
	$(BIN)/pytest tests/wasm --dist-dir build/engine --runtime node,chrome

bench-wasm: $(ENGINE) $(DEV)
	$(BIN)/python -m benchmarks.pyodide

$(ENGINE): $(ENGINE_SOURCES) $(WHEELS) $(TOOLCHAIN) $(wildcard wasm-build/*.ts) wasm-build/compile.py
	@$(ONE_AT_A_TIME) '$(BIN)/hatchling build --target wheel --clean --directory build/project \
		&& node --no-warnings wasm-build/build.ts'

$(WHEELS): pyproject.toml wasm-build/download_wheels.py | $(RUNTIME)
	@$(ONE_AT_A_TIME) '$(BIN)/pip install --quiet "hatchling>=1.27" \
		&& $(BIN)/python wasm-build/download_wheels.py $(@D)'

%/node_modules/.installed: %/package-lock.json
	@sh wasm-build/require.sh "Node.js 20 or later, with npm" "nodejs npm" npm
	@$(ONE_AT_A_TIME) 'cd $* && npm ci --loglevel error'

$(patsubst %/package-lock.json,%/node_modules/.installed,$(filter-out wasm-build/%,$(wildcard */package-lock.json))): | $(TOOLCHAIN)
